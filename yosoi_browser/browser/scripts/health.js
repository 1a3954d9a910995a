// The files that the browser could not use. The network does not show all of them: a script may
// arrive whole and fail its integrity check, and a picture may be the site's HTML shell.

const MAX_REFUSED_FILES = 200;
const SMALLEST_PICTURE = 32;
const refusedSoFar = { elements: new Set(), inline: new Set() };

function watchRefusedFiles() {
  document.addEventListener("error", ({ target }) => {
    if (refusedSoFar.elements.size < MAX_REFUSED_FILES) refusedSoFar.elements.add(target);
  }, true);
  document.addEventListener("securitypolicyviolation", ({ blockedURI, disposition, effectiveDirective }) => {
    const kind = { "script-src-elem": "script", "style-src-elem": "stylesheet" }[effectiveDirective];
    if (kind && blockedURI === "inline" && disposition === "enforce") refusedSoFar.inline.add(kind);
  }, true);
}

// A counting pixel has no words and no size, and a picture that a script has replaced is whole.
const isBrokenPicture = (image) => image.isConnected && image.complete && !image.naturalWidth
  && isShown(image) && (image.alt || image.width > SMALLEST_PICTURE);

function refusedFiles() {
  const found = [...refusedSoFar.inline].map((kind) => [kind, location.href]);
  for (const element of refusedSoFar.elements) {
    if (element.localName === "script") found.push(["script", element.src]);
    else if (element.matches?.("link[rel~=stylesheet]")) found.push(["stylesheet", element.href]);
    else if (element.localName === "img" && isBrokenPicture(element)) found.push(["image", element.currentSrc]);
  }
  return found;
}
