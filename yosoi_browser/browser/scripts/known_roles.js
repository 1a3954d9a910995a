// Asking for any role has the browser build its accessibility tree, a tenth of what a page costs.
// A crawl's pages mostly repeat each other's elements, so their roles are remembered by setting:
// an element's tag and attributes, and those of the elements around it that are not plain boxes.

const SAYS_NOTHING_OF_A_ROLE = / (?:class|style|id|data-[^=]*)="[^"]*"/g;
const VALUE_THAT_NAMES_NO_ROLE = /(?<= (?!role=|type=|scope=|size=|contenteditable=|aria-haspopup=)[^\s=]+)="[^"]+"/g;

function hashOf(text) {
  let hash = 2166136261;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 16777619);
  return hash >>> 0;
}

// A table's content says whether it holds data, and a heading's neighbours what it heads.
function partInATable(element, tag) {
  if (tag === "table") return element.querySelector("th, caption") ? " with headings" : "";
  if (tag === "th") return ` ${element.previousElementSibling?.localName} ${element.nextElementSibling?.localName}`;
  return "";
}

class KnownRoles {
  // Unless it `mayAsk`, a role that is not in `known` is only noted as lacking.
  constructor(known, mayAsk) {
    this.known = known;
    this.mayAsk = mayAsk;
    this.learnt = {};
    this.lacksOne = false;
    this.hashes = new Map();
  }

  settingOf(element, tag, start, outerSetting, byTag) {
    if (byTag && PLAIN_TAGS.has(tag)) return outerSetting;
    const own = byTag ? tag : start.replace(SAYS_NOTHING_OF_A_ROLE, "").replace(VALUE_THAT_NAMES_NO_ROLE, "") + partInATable(element, tag);
    const text = outerSetting + own;
    return this.hashes.get(text) ?? this.hashes.set(text, hashOf(text)).get(text);
  }

  roleOf(element, key) {
    const role = this.known[key] ?? this.learnt[key];
    if (role !== undefined) return role;
    if (this.mayAsk) return (this.learnt[key] = element.computedRole ?? "");
    this.lacksOne = true;
    return "";
  }
}
