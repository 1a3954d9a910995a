// The shop as it first opens.
const views = {
  frame: (shop, basket, content) => `
    <header class="masthead" data-component="masthead">
      <a class="logo" href="/">Larkspur</a>
      <nav aria-label="Shop">
        ${each(shop.categories, (name) => `<a href="/category/${name}">${capital(name)}</a>`)}
        <a href="/about">About</a>
      </nav>
      <span class="basket" data-count="${basket.items.length}">Basket (${basket.items.length})</span>
    </header>
    <main>${content}</main>
    <footer class="colophon" data-region="footer">
      <p>Larkspur is a made-up shop. Nothing here is for sale.</p>
    </footer>`,

  listing: (title, products, articles) => `
    <h1 class="heading">${title}</h1>
    <section class="grid" aria-label="Products">
      ${each(products, (product) => `
        <article class="card" data-product-id="${product.id}">
          <div class="picture" style="${hue(product)}"></div>
          <h2 class="title"><a href="${product.path}">${product.title}</a></h2>
          <p class="cost">
            ${product.was ? `<s class="was">${money(product.was)}</s>` : ""}
            <span class="price">${money(product.price)}</span>
          </p>
        </article>`)}
    </section>
    <aside class="reading">
      <h3>From the journal</h3>
      <ul>${each(articles, (article) => `<li><a href="${article.path}">${article.title}</a></li>`)}</ul>
    </aside>`,

  product: (product, related) => `
    <div class="product" data-product-id="${product.id}">
      <div class="picture" style="${hue(product)}"></div>
      <div class="summary">
        <h1 class="title">${product.title}</h1>
        <p class="reviews">
          <span class="rating">${product.rating.toFixed(1)} out of 5</span>
          <span class="reviews-count">${product.reviews_count} reviews</span>
        </p>
        <p class="cost">
          ${product.was ? `<s class="was">${money(product.was)}</s>` : ""}
          <span class="price">${money(product.price)}</span>
        </p>
        <p class="description">${product.description}</p>
        <dl class="facts">
          <dt>Brand</dt><dd class="brand">${product.brand}</dd>
          <dt>SKU</dt><dd class="sku">${product.sku}</dd>
          <dt>Availability</dt><dd class="availability">In stock</dd>
        </dl>
        <button type="button" data-action="add">Add to basket</button>
      </div>
    </div>
    <aside class="related">
      <h2>Related products</h2>
      <ul>${each(related, (other) => `
        <li><a href="${other.path}">${other.title}</a> <span class="amount">${money(other.price)}</span></li>`)}
      </ul>
    </aside>`,

  article: (article) => `
    <article class="story">
      <h1 class="headline">${article.title}</h1>
      <p class="byline">
        By <span class="author">${article.author}</span> on
        <time datetime="${article.published}">${longDate(article.published)}</time>
      </p>
      <div class="story-body">${each(article.paragraphs, (text) => `<p>${text}</p>`)}</div>
    </article>`,

  about: (about) => `
    <section class="about">
      <h1>About us</h1>
      <p>Since ${about.founded} we have sold things that can be mended.</p>
      <ul class="promises">
        <li>We offer <strong>free delivery over $${about.free_delivery_over}</strong>.</li>
        <li>Anything can come back within thirty days.</li>
      </ul>
      <address>The Old Ropewalk, Larkspur Lane</address>
    </section>`,
};
