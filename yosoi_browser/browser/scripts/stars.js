// How a row of stars is drawn, for page/elements/stars.py.
const LEAST_CHROMA = 40;

// -1 for stars that are partly painted, 0 for grey ones, 1 for plain text, and more for a colour.
function brightnessOf(element) {
  const style = styleOf(element);
  const isOverlaid = ["::before", "::after"].some((side) => styleOf(element, side).content.includes("★"));
  if (isOverlaid || style.backgroundClip === "text" || style.clipPath !== "none" || style.maskImage !== "none") return -1;
  const canvas = new OffscreenCanvas(1, 1).getContext("2d"); // a colour may be in any notation
  canvas.fillStyle = style.color;
  canvas.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = canvas.getImageData(0, 0, 1, 1).data;
  const chroma = Math.max(red, green, blue) - Math.min(red, green, blue);
  if (chroma >= LEAST_CHROMA) return Math.round(chroma * style.opacity * alpha / 255);
  return style.color === styleOf(element.ownerDocument.body).color && style.opacity === "1" ? 1 : 0;
}

// The percentage of its text's width that the boxes around it leave to be seen.
function drawnShare(element) {
  const range = element.ownerDocument.createRange();
  range.selectNodeContents(element);
  const text = range.getBoundingClientRect();
  const cutting = [element, element.parentElement].find((box) => box && styleOf(box).overflowX !== "visible");
  if (!cutting || !text.width) return 100;
  return Math.min(100, Math.round(100 * cutting.getBoundingClientRect().width / text.width));
}

function starsMark(element) {
  const hasStars = [...element.childNodes].some((child) => isText(child) && /[★☆]/.test(child.data));
  return hasStars ? mark("stars", `${brightnessOf(element)} ${drawnShare(element)}`) : "";
}
