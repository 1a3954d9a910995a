// A history router. Each route asks the API, then hands the answer to a view of the current design.
const money = (amount) => amount.toLocaleString("en-US", { style: "currency", currency: "USD" });
const capital = (word) => word[0].toUpperCase() + word.slice(1);
const longDate = (day) =>
  new Date(day).toLocaleDateString("en-US", { dateStyle: "long", timeZone: "UTC" });
const each = (items, view) => items.map(view).join("");
const hue = (product) => `--hue: ${(168 + product.id * 47) % 360}`;

async function api(path) {
  const response = await fetch(`/api/${path}`);
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return response.json();
}

const routes = [
  [/^\/(?:category\/(\w+))?$/, async (category) => {
    const [products, articles] = await Promise.all([
      api(category ? `products?category=${category}` : "products"),
      api("articles"),
    ]);
    const title = category ? capital(category) : "Everything for the house";
    return [title, views.listing(title, products, articles)];
  }],
  [/^\/product\/(\d+)$/, async (id) => {
    const [product, related] = await Promise.all([
      api(`products/${id}`),
      api(`products/${id}/related`),
    ]);
    return [product.title, views.product(product, related)];
  }],
  [/^\/journal\/([\w-]+)$/, async (slug) => {
    const article = await api(`articles/${slug}`);
    return [article.title, views.article(article)];
  }],
  [/^\/about$/, async () => ["About us", views.about(await api("about"))]],
];

async function contentOf(path) {
  const [pattern, load] = routes.find(([pattern]) => pattern.test(path)) ?? [];
  const found = load && (await load(path.match(pattern)[1]).catch(() => null));
  return found ?? ["Not found", "<h1>Not found</h1><p>That shelf is empty.</p>"];
}

async function show() {
  const path = location.pathname;
  const [shop, basket, [title, content]] = await Promise.all([
    api("shop"),
    api("basket"),
    contentOf(path),
  ]);
  if (path !== location.pathname) return;
  document.title = `${title} | Larkspur`;
  document.getElementById("app").innerHTML = views.frame(shop, basket, content);
  scrollTo(0, 0);
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", link.href);
  show();
});
addEventListener("popstate", show);
show();
