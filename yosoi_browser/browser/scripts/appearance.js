// What only the browser knows of an element, as attributes that page/elements/appearance.py reads.
const MAX_MEASURED_TEXTS = 1500;
const HAS_NO_LOOK = setOf("head title meta link base br wbr option optgroup source track template noscript");
const FOLDING_CLASS = /(?:^|[\s_-])(?:tab-?(?:pane|panel|content)|collapse|accordion)/i;
const ICON_FONT = /icon|awesome|glyph|symbol/i;
const SAYS_SOMETHING = /[\p{L}\p{N}\p{Sc}%]/u;
const STARTS_AS_A_NUMBER = /^\s*[\p{Sc}]?\s?\p{N}/u;
const MAY_BE_A_PRICE = /^\D{0,12}\d[\d\s.,'-]{0,16}\D{0,12}$/;
const PRIVATE_FIELD = /password|cc-|one-time-code/i;
const TRANSPARENT = "rgba(0, 0, 0, 0)";
const SEEN_WITH = { visibilityProperty: true, opacityProperty: true };
const { getBoundingClientRect } = Element.prototype;
const mark = (name, value = "") => ` ${CONFIG.markPrefix}${name}="${escaped(value, IN_ATTRIBUTE)}"`;

const isOffThePage = (box) => box.left + box.width < -500 || box.top + box.height < -500 || box.left > 9000;

// Where it would be if the panels around it had not been scrolled.
function unscrolled(element, box) {
  let { left, top } = box;
  for (let panel = parentOf(element); panel; panel = parentOf(panel)) {
    if (panel === panel.ownerDocument?.scrollingElement) continue;
    left += panel.scrollLeft ?? 0;
    top += panel.scrollTop ?? 0;
  }
  return { ...box, left, top };
}

// "none" for what nobody is meant to read, and "spoken" for what is left to screen readers.
function howHidden(element, box, hasText, mayBeClipped) {
  const isTiny = box.width <= 1 || box.height <= 1;
  const isOutside = isOffThePage(box) && isOffThePage(unscrolled(element, box));
  const isDrawn = checkVisibility.call(element, SEEN_WITH);
  if (isDrawn && !isTiny && !isOutside && !mayBeClipped) return null;
  const style = styleOf(element);
  if (!isDrawn) {
    if (style.display === "none") return "none";
    // A part may make itself visible again.
    if (style.visibility !== "visible") return !hasText && [...element.querySelectorAll("*")].some((part) => checkVisibility.call(part, SEEN_WITH)) ? null : "none";
    // Blocks wait like this to fade in as they are scrolled to, and so do the words of a heading.
    const staysClear = style.transform === "none" && style.animationName === "none" && style.transitionDuration === "0s";
    const isBlock = !style.display.startsWith("inline") && style.position !== "absolute";
    if (style.opacity === "0" && staysClear && !isBlock) return "none";
    if (!checkVisibility.call(element)) return null; // inside something folded, or `display: contents`
  }
  if (/absolute|fixed/.test(style.position) && (isOutside || /^rect\([01]px, [01]px, [01]px, [01]px/.test(style.clip))) return "spoken";
  if (hasText && (/^inset\((?:50|100)%/.test(style.clipPath) || parseFloat(style.textIndent) < -500)) return "spoken";
  if (style.contentVisibility === "hidden" || (hasText && hasNoInk(element, style))) return "none";
  if (!isTiny) return null;
  if (hasText && !firstElementOf.call(element) && (style.fontSize === "0px" || style.transform.startsWith("matrix(0, 0, 0, 0"))) return "none";
  // With images off, a box that takes its size from one is flat too.
  if (style.overflow === "visible" || style.display === "inline" || element.querySelector("img")) return null;
  return box.width <= 1 && box.height <= 1 && style.position === "absolute" ? "spoken" : "none";
}

// Transparent letters may be filled by a gradient, their own or an ancestor's, or be about to fade in.
function hasNoInk(element, style) {
  if (style.color !== TRANSPARENT || firstElementOf.call(element) || element.parentElement && styleOf(element.parentElement).color === TRANSPARENT) return false;
  return style.backgroundImage === "none" && style.textShadow === "none" && style.webkitTextStrokeWidth === "0px" && style.transitionDuration === "0s" && style.animationName === "none";
}

// A tab's panel or a section that a control opens. A reader can have it at a click.
function isFolded(element, controlled) {
  const attribute = (name) => getAttribute.call(element, name) ?? "";
  if (/dialog|menu|listbox|tooltip/.test(attribute("role"))) return false;
  return attribute("role") === "tabpanel" || attribute("hidden") === "until-found"
    || FOLDING_CLASS.test(attribute("class")) || controlled().has(attribute("id"));
}

function controlledIds() {
  const ids = queryAll("[aria-controls]").flatMap((control) => control.getAttribute("aria-controls").split(/\s+/));
  const tabs = queryAll('[role="tab"][href^="#"], [class*="tab"] a[href^="#"]').map((tab) => tab.getAttribute("href").slice(1));
  return new Set([...ids, ...tabs].filter(Boolean));
}

// The words of `::before` or `::after`. Null if it has no content, and "" if that is an ornament.
function generatedText(element, side) {
  const style = styleOf(element, `::${side}`);
  const { content } = style;
  if (content[0] !== '"' || content === '""') return null;
  if (!/^(?:"(?:[^"\\]|\\.)*"\s*)+(?:\/.*)?$/s.test(content)) return ""; // a counter or an image
  const text = content.match(/"(?:[^"\\]|\\.)*"|\/.*/gs).filter((part) => part[0] === '"').map((part) => part.slice(1, -1)).join("")
    .replace(/\\(?:([0-9a-f]{1,6}) ?|(.))/gis, (_, code, plain) => plain ?? String.fromCodePoint(parseInt(code, 16)))
    .replace(/\p{Co}/gu, "");
  if (style.display === "none" || style.visibility !== "visible" || style.opacity === "0" || style.fontSize === "0px") return "";
  const own = textOf.call(element);
  if (ICON_FONT.test(style.fontFamily.split(",")[0]) || text.trim() === own.trim()) return "";
  if (!SAYS_SOMETHING.test(text)) {
    // A sign or a decimal mark belongs to its number. A dash that stands off is a bullet.
    const standsOff = element.localName === "li" || parseFloat(style.marginRight) + parseFloat(style.paddingRight) > 4;
    const fits = side === "before" ? /^[-+−–(.,]$/.test(text) && !standsOff : /^[-).,]$/.test(text) && (text === ")" || element.nextElementSibling?.localName === "sup");
    return fits && STARTS_AS_A_NUMBER.test(own) ? text : "";
  }
  if (style.position === "absolute" && /\p{L}/u.test(text) && own.trim()) return ""; // a tooltip or a badge
  const apart = style.display === "block" || (/\p{L}{2}/u.test(text) && parseFloat(side === "before" ? style.marginRight : style.marginLeft) > 0);
  return !apart ? text : side === "before" ? `${text} ` : ` ${text}`;
}

function typeOfText(element, known) {
  const style = styleOf(element);
  const font = known?.font ?? `${Math.round(parseFloat(style.fontSize))} ${style.fontWeight}`;
  const shift = { super: "sup", sub: "sub" }[style.verticalAlign];
  return { font, shift, isStruck: style.webkitTextDecorationsInEffect.includes("line-through") };
}

// Whether a style makes it a line of its own. The items of a flex row are blocks too, side by side.
function isLine(element) {
  const style = styleOf(element);
  if (!/^(?:block|flex|grid|list-item|table-row)$/.test(style.display) || style.float !== "none" || /absolute|fixed/.test(style.position)) return false;
  const outer = element.parentElement && styleOf(element.parentElement);
  if (outer?.display.includes("flex")) return outer.display === "flex" && outer.flexDirection.startsWith("column");
  return !/inline-/.test(outer?.display);
}

function hasOwnText(element) {
  if (!firstElementOf.call(element)) return /\S/.test(textOf.call(element));
  for (let child = firstChildOf.call(element); child; child = nextSiblingOf.call(child)) {
    if (typeOf.call(child) === 3 && /\S/.test(child.data)) return true;
  }
  return false;
}

class Appearance {
  constructor() {
    this.isHidden = false; // of the element last asked about
    this.hiding = new Set();
    this.texts = 0;
    this.kinds = new Map();
    // Asking for styles is slow, so the first of a kind answers for the others in its position.
    this.plainPlaces = new Set();
    this.types = new Map();
    this.lines = new Map();
    [this.left, this.top] = [scrollX, scrollY];
    this.controlled = () => (this.ids ??= controlledIds());
  }

  // Elements that have the same tags and attributes all the way up are of one kind.
  kindOf(start, parentKind) {
    const key = parentKind + start.replace(/ (?:href|src|alt|title)="[^"]*"/g, "").replace(/(?<= (?:id|data-[\w-]*id)="[^"\d]*)\d+/g, "");
    return this.kinds.get(key) ?? this.kinds.set(key, this.kinds.size).get(key);
  }

  marks(element, tag, kind, index) {
    this.isHidden = tag === "head";
    if (HAS_NO_LOOK.has(tag)) return "";
    if (tag === "img") return element.currentSrc && element.currentSrc !== element.src ? mark("image", element.currentSrc) : "";
    const hasText = hasOwnText(element);
    const { x, y, width, height } = getBoundingClientRect.call(element);
    const box = { left: x + this.left, top: y + this.top, width, height };
    const place = kind * 16 + Math.min(index, 15);
    let type = this.types.get(place);
    const hidden = tag === "body" ? null : howHidden(element, box, hasText, hasText && !type);
    if (hidden) {
      this.isHidden = !isFolded(element, this.controlled);
      if (this.isHidden) {
        this.hiding.add(element);
        return mark("hidden", hidden);
      }
    }
    let marks = hidden ? mark("folded") : "";
    if (tag === "button" && styleOf(element).pointerEvents === "none") marks += mark("unclickable");
    if (tag === "select") marks += mark("chosen", [...element.selectedOptions].map((option) => option.label).join(", "));
    if (hasText) {
      // A sheet may strike a price out by what stands beside it, so each price is asked about.
      if (!type || MAY_BE_A_PRICE.test(textOf.call(element).trim())) type = typeOfText(element, type);
      if (!hidden) this.types.set(place, type);
      if (type.isStruck) marks += mark("struck");
      if (type.shift && tag !== type.shift) marks += mark("shifted", type.shift);
      if (/[★☆]/.test(textOf.call(element))) marks += starsMark(element);
      if (height && this.texts++ < MAX_MEASURED_TEXTS) marks += ` ${CONFIG.markPrefix}text="${type.font} ${Math.round(box.left)} ${Math.round(box.top)} ${Math.round(width)} ${Math.round(height)}"`;
    }
    let [before, after] = [null, null];
    if (!this.plainPlaces.has(place)) {
      [before, after] = [generatedText(element, "before"), generatedText(element, "after")];
      if (before === null && after === null) this.plainPlaces.add(place);
    }
    if (!BLOCK_TAGS.has(tag)) {
      if (!this.lines.has(kind)) this.lines.set(kind, isLine(element));
      if (this.lines.get(kind)) marks += mark("line");
      if (!before && hasText && standsApart(firstChildOf.call(element), this.hiding)) before = " ";
      if (!after && standsApart(nextSiblingOf.call(element), this.hiding)) after = " ";
    }
    return marks + (before ? mark("before", before) : "") + (after ? mark("after", after) : "");
  }
}

// The attributes that say what a control holds now. Null takes one away.
function formState(element, tag) {
  if (tag === "option") return { selected: element.selected ? getAttribute.call(element, "selected") ?? "" : null };
  if (tag !== "input" || /password|file|hidden/.test(element.type) || PRIVATE_FIELD.test(`${element.autocomplete} ${element.name} ${element.id}`)) return null;
  if (/checkbox|radio/.test(element.type)) return { checked: element.checked ? getAttribute.call(element, "checked") ?? "" : null };
  return element.value === element.defaultValue ? null : { value: element.value };
}
