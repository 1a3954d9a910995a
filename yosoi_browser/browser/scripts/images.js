// With images off, an image neither loads nor fails, and a script that waits for one would wait for
// ever. So it is told that the image has loaded.

const MAX_IMAGE_ROUNDS = 5;
const images = { made: new Set(), told: new WeakMap(), rounds: 0 };

function watchImages(view) {
  const type = view.HTMLImageElement.prototype;
  const { set } = Object.getOwnPropertyDescriptor(type, "src");
  Object.defineProperty(type, "src", {
    set(url) {
      set.call(this, url);
      if (images.rounds < MAX_IMAGE_ROUNDS) images.made.add(this);
    },
  });
  intercept(type, "decode", () => view.Promise.resolve());
}

function pretendImagesLoaded() {
  if (CONFIG.images || images.rounds >= MAX_IMAGE_ROUNDS) return false;
  const waiting = [...new Set([...images.made, ...queryAll("img[src]", "img[srcset]")])]
    .filter((image) => !image.complete && images.told.get(image) !== image.src);
  images.made.clear();
  for (const image of waiting) {
    images.told.set(image, image.src);
    image.dispatchEvent(new Event("load"));
  }
  images.rounds += waiting.length > 0;
  return waiting.length > 0;
}
