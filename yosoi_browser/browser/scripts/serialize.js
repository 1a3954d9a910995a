// The flattened DOM as markup that page/markup.py rebuilds exactly, with its roles and its
// appearance, in one pass.

const setOf = (words) => new Set(words.split(" "));
const VOID_TAGS = setOf("area base br col embed hr img input link meta source track wbr");
// Their names would only repeat the text inside them, at a cost.
const UNNAMED_ROLES = setOf("generic paragraph list listitem row rowgroup code strong emphasis");
const PLAIN_TAGS = setOf("div span p b i em strong code");
const STEADY_TAGS = setOf("a article button h1 h2 h3 h4 h5 h6 li ol ul");
const SHAPES_A_ROLE = / (role|aria-[a-z]+|contenteditable|popover)=/;
const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;" };
const [firstChildOf, nextSiblingOf, typeOf, textOf] = ["firstChild", "nextSibling", "nodeType", "textContent"].map((name) => getter(Node, name));
const [localNameOf, firstElementOf] = ["localName", "firstElementChild"].map((name) => getter(Element, name));
const { getAttributeNames, getAttribute, checkVisibility } = Element.prototype;
let parsedUnsafely = false;

const escaped = (text, special) => (special.test(text) ? text.replace(/[&<>"\r]/g, (each) =>
  special.test(each) ? ESCAPES[each] : each) : text);
const IN_TEXT = /[&<>\r]/;
const IN_ATTRIBUTE = /[&<>"\r]/;

function startTag(element, tag) {
  let markup = "<" + tag;
  const state = formState(element, tag);
  for (const name of getAttributeNames.call(element)) {
    if (/^\{|["'<>/=\s]/.test(name) || name.startsWith(CONFIG.markPrefix) || state?.[name] === null) continue;
    markup += ` ${name}="${escaped(state?.[name] ?? getAttribute.call(element, name) ?? "", IN_ATTRIBUTE)}"`;
  }
  for (const name in state) {
    if (typeof state[name] === "string" && getAttribute.call(element, name) === null) markup += ` ${name}="${escaped(state[name], IN_ATTRIBUTE)}"`;
  }
  return markup;
}

// The escapes mean the same in JavaScript, JSON and CSS, and keep the element from ending early.
function rawText(element, tag) {
  const text = element.textContent.replace(tag === "script" ? /<\/(?=script)/gi : /<\/(?=style)/gi, "<\\/");
  return /<script/i.test(text) ? text.replaceAll("<!--", "\\u003c!--") : text;
}

// Asking for a role is slow, so it is done once for elements whose tag alone decides it.
function tagDecidesRole(tag, start, parentStart) {
  if (SHAPES_A_ROLE.test(start)) return false;
  if (PLAIN_TAGS.has(tag)) return true;
  if (!STEADY_TAGS.has(tag) || (tag === "a" && !start.includes(' href="'))) return false;
  // An item takes its role from its list.
  return tag !== "li" || (/^<[ou]l( |$)/.test(parentStart) && !SHAPES_A_ROLE.test(parentStart));
}

class Serializer {
  constructor(roles, knownRoles = new KnownRoles({}, true)) {
    this.html = "";
    this.roles = []; // a role, a depth and a name for each node
    this.elements = this.closedRoots = 0;
    this.truncated = false;
    this.readsForeignFrames = true;
    this.knownRoles = knownRoles;
    this.setting = 0; // of the parent
    this.seenRoles = roles === "distinct" ? new Set() : null;
    this.listsTexts = roles && !this.seenRoles;
    this.parentStart = "";
    this.appearance = new Appearance();
    this.kind = 0; // of the parent, or null inside something hidden
    this.index = 0; // among its siblings
  }

  // `level` is the depth in the accessibility tree, or -1 where no roles are wanted.
  node(node, depth, level) {
    const type = typeOf.call(node);
    if (type === 1) return this.element(node, depth, level);
    if (type === 3 || type === 4) this.text(node.data, level);
  }

  text(whole, level) {
    const text = this.fitting(whole);
    this.html += escaped(text, IN_TEXT);
    if (level >= 0 && this.visible && !this.seenRoles?.has("text") && /\S/.test(text)) this.note("text", level);
  }

  fitting(text) {
    const room = Math.max(0, CONFIG.maxCharacters - this.html.length);
    this.truncated ||= text.length > room;
    return text.length > room ? text.slice(0, room) : text;
  }

  children(parent, depth, level) {
    for (let child = firstChildOf.call(parent); child; child = nextSiblingOf.call(child)) {
      this.node(child, depth, level);
    }
  }

  element(element, depth, level) {
    if (depth > CONFIG.maxDepth || this.elements >= CONFIG.maxElements || this.html.length >= CONFIG.maxCharacters) {
      this.truncated = true;
      return;
    }
    if (isFilteredOut(element)) return;
    this.elements++;
    let tag = localNameOf.call(element);
    if (!/^[a-z][a-z0-9-]*$/.test(tag)) tag = tag.toLowerCase().replace(/["'<>&/=\s{}]/g, "_");
    const start = startTag(element, tag);
    this.html += start;
    if (tag === "script" || tag === "style") {
      this.html += `>${this.fitting(rawText(element, tag))}</${tag}>`;
      return;
    }
    const { visible, parentStart, kind, index, setting } = this;
    if (kind !== null) {
      this.kind = this.appearance.kindOf(start, kind);
      this.html += this.appearance.marks(element, tag, this.kind, index);
      // What is inside a drawing has no box of its own to judge by.
      if (this.appearance.isHidden || tag === "svg" || tag === "math") this.kind = null;
    }
    this.index = 0;
    if (level >= 0) {
      const byTag = tagDecidesRole(tag, start, parentStart);
      if (this.seenRoles) this.setting = this.knownRoles.settingOf(element, tag, start, setting, byTag);
      level = this.role(element, level, byTag);
    }
    this.parentStart = start;
    if (VOID_TAGS.has(tag) && !firstChildOf.call(element)) this.html += "/>";
    else {
      const kept = keptRows.get(element);
      this.html += ">" + (kept && !kept.after ? kept.html : "");
      this.content(element, tag, depth + 1, level);
      this.html += `</${tag}>`;
    }
    const around = pagePlaces.size ? keptRows.get(parentOf(element)) : null;
    if (around?.after === element) this.html += around.html;
    this.visible = visible;
    this.parentStart = parentStart;
    this.kind = kind;
    this.setting = setting;
    this.index = index + 1;
  }

  content(element, tag, depth, level) {
    const shadow = shadowOf(element);
    const assigned = tag === "slot" ? element.assignedNodes?.() : null;
    if (shadow) {
      this.closedRoots += shadow.mode === "closed";
      this.children(shadow, depth, level);
    } else if (assigned?.length) for (const node of assigned) this.node(node, depth, level);
    else if (tag === "iframe" || tag === "frame") this.frame(element, depth);
    else if (tag === "textarea" && element.value !== element.defaultValue) this.text(element.value ?? "", level);
    else if (this.listsTexts || firstElementOf.call(element)) this.children(element, depth, level);
    else this.text(textOf.call(element), level); // touching no text node is quicker
  }

  frame(element, depth) {
    if (element.contentDocument) this.framed(element.contentDocument, depth);
    else if (this.readsForeignFrames && !isThirdPartyTracker(element.src)) {
      this.html += `<!--frame ${foreignFrames.push(element) - 1}-->`; // snapshot.py fills it in
    }
  }

  framed(inner, depth) {
    if (!inner.body || inner.URL.startsWith("chrome-error:") || !/html/.test(inner.contentType)) return;
    this.html += `<${CONFIG.frameTag} base="${escaped(inner.baseURI, IN_ATTRIBUTE)}">`;
    this.content(inner.body, "body", depth + 1, -1);
    this.html += `</${CONFIG.frameTag}>`;
  }

  roleOf(element, byTag) {
    if (byTag) return this.knownRoles.roleOf(element, localNameOf.call(element));
    return this.seenRoles ? this.knownRoles.roleOf(element, this.setting) : element.computedRole;
  }

  note(role, level, element) {
    if (this.seenRoles) {
      if (!this.seenRoles.has(role)) this.roles.push(role, 0, "");
      this.seenRoles.add(role);
    } else this.roles.push(role, level, !element || UNNAMED_ROLES.has(role) ? "" : element.computedName.trim());
  }

  // Notes the element's role, and returns the level of its children.
  role(element, level, byTag) {
    if (getAttribute.call(element, "aria-hidden") === "true" || getAttribute.call(element, "inert") !== null) return -1;
    this.visible = checkVisibility.call(element, { visibilityProperty: true });
    if (!this.visible && !checkVisibility.call(element)) {
      // Options and `display: contents` have no box of their own, yet are there for a reader.
      const boxless = /^opt(ion|group)$/.test(localNameOf.call(element)) || styleOf(element).display === "contents";
      if (!boxless) return -1;
      this.visible = true;
    }
    const role = this.visible && this.roleOf(element, byTag);
    const implied = role === "rowgroup" && element.localName === "tbody"; // the tree leaves it out
    if (!role || role === "none" || implied) return level;
    this.note(role, level, element);
    return level + 1;
  }
}

// One character beyond ASCII doubles what a text costs on its way to Python, so those go apart.
function takenApart(text) {
  const pieces = text.toWellFormed().split(/([\x7f-\uffff]+)/);
  const every = (parity) => pieces.filter((_, index) => index % 2 === parity);
  return [every(0).join("\x7f"), every(1).join(" ")];
}

function hasSessionStorage() {
  try {
    return sessionStorage.length > 0;
  } catch {
    return false; // a sandboxed page has none
  }
}

function snapshot({ roles, asFrame, knownRoles = {}, asksRoles = true }) {
  window[Symbol.for("yosoi.onSnapshot")]?.(); // a recording ends here
  noteFilteredRows();
  if (pagePlaces.size) lookAtRows();
  const out = new Serializer(roles, new KnownRoles(knownRoles, asksRoles));
  const root = document.documentElement;
  const canReadRoles = roles && root !== null && "computedRole" in root;
  foreignFrames.length = 0;
  if (asFrame) out.framed(document, 0);
  else if (root?.localName === "html") {
    out.html = startTag(root, "html") + mark("seen") + ">";
    out.children(root, 1, canReadRoles ? 0 : -1);
    out.html += "</html>";
  } else {
    out.html = "<html>";
    if (root) out.element(root, 1, -1);
    out.html += "</html>";
  }
  return {
    html: takenApart(out.html),
    roles: canReadRoles ? out.roles.map((part) => `${part}`.replaceAll("\n", " ")).join("\n").toWellFormed() : null,
    learntRoles: out.knownRoles.learnt,
    lacksRoles: out.knownRoles.lacksOne,
    url: location.href,
    refused: refusedFiles(),
    hasReadTheDate,
    hasSessionStorage: hasSessionStorage(),
    truncated: out.truncated,
    closedRoots: out.closedRoots,
    // Whether the parser has read any markup that is neither the response nor in `html`.
    parsedMore: LATE || parsedUnsafely || liveRoots().some((root) => root !== document && root.URL?.startsWith("http")),
    foreignFrames: foreignFrames.length,
  };
}
