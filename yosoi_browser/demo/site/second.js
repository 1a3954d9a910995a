// The redesign: the same data, with other class names, other nesting and another order.
const views = {
  frame: (shop, basket, content) => `
    <div class="notice" data-region="notice">New look, same shop. Gift cards from $10.</div>
    <header class="topbar" data-component="topbar">
      <nav aria-label="Shop"><ul class="menu">
        ${each(shop.categories, (name) => `<li><a href="/category/${name}">${capital(name)}</a></li>`)}
        <li><a href="/about">About</a></li>
      </ul></nav>
      <a class="wordmark" href="/">Larkspur</a>
      <span class="bag" data-count="${basket.items.length}">Bag (${basket.items.length})</span>
    </header>
    <main><div class="sheet">${content}</div></main>
    <footer class="smallprint"><small>Larkspur is a made-up shop. Nothing here is for sale.</small></footer>`,

  listing: (title, products, articles) => `
    <h1 class="shelf__heading">${title}</h1>
    <ul class="shelf" aria-label="Products">
      ${each(products, (product) => `
        <li class="tile" data-item="${product.id}">
          <div class="swatch" style="${hue(product)}"></div>
          <div class="tile__text">
            <h3 class="tile__name"><a href="${product.path}">${product.title}</a></h3>
            <b class="tile__now">${money(product.price)}</b>
            ${product.was ? `<del class="tile__before">${money(product.was)}</del>` : ""}
          </div>
        </li>`)}
    </ul>
    <aside class="notes">
      <h2>From the journal</h2>
      <ol>${each(articles, (article) => `<li><a href="${article.path}">${article.title}</a></li>`)}</ol>
    </aside>`,

  product: (product, related) => `
    <section class="item" data-item="${product.id}">
      <div class="item__text">
        <header class="item__head"><h1 class="item__name">${product.title}</h1></header>
        <div class="item__blurb">${product.description}</div>
        <div class="buy">
          <b class="buy__now">${money(product.price)}</b>
          ${product.was ? `<del class="buy__before">${money(product.was)}</del>` : ""}
          <button type="button" data-action="add">Add to bag</button>
        </div>
        <table class="specs"><tbody>
          <tr><th>SKU</th><td>${product.sku}</td></tr>
          <tr><th>Brand</th><td>${product.brand}</td></tr>
          <tr><th>Availability</th><td>In stock</td></tr>
        </tbody></table>
        <div class="verdicts">
          <span class="verdicts__stars">${product.rating.toFixed(1)} out of 5</span>
          <span class="verdicts__total">${product.reviews_count} reviews</span>
        </div>
      </div>
      <div class="swatch" style="${hue(product)}"></div>
    </section>
    <aside class="also">
      <h2>You may also like</h2>
      ${each(related, (other) => `
        <div class="also__row"><a href="${other.path}">${other.title}</a> <b>${money(other.price)}</b></div>`)}
    </aside>`,

  article: (article) => `
    <article class="essay">
      <header class="essay__head">
        <time class="essay__day" datetime="${article.published}">${longDate(article.published)}</time>
        <h1 class="essay__name">${article.title}</h1>
      </header>
      <section class="essay__text">${each(article.paragraphs, (text) => `<p>${text}</p>`)}</section>
      <footer class="essay__foot">By <em class="essay__writer">${article.author}</em></footer>
    </article>`,

  about: (about) => `
    <div class="manifesto">
      <h1>About us</h1>
      <blockquote>Since ${about.founded} we have sold things that can be mended.</blockquote>
      <p>We offer <mark>free delivery over $${about.free_delivery_over}</mark>, and thirty days to change your mind.</p>
      <address>The Old Ropewalk, Larkspur Lane</address>
    </div>`,
};
