// Words that only a style sheet sets apart, as the items of a flex box are, with no space written.
const BLOCK_TAGS = setOf(CONFIG.blockTags);
const MAX_STEPS_BACK = 16;
const LEAST_GAP = 4; // pixels
const ENDS_A_WORD = /[\p{L}\p{N}]$/u;
const STARTS_A_WORD = /^[\p{L}\p{N}]/u;
const previousOf = getter(Node, "previousSibling");
const lastChildOf = getter(Node, "lastChild");
const holderOf = getter(Node, "parentNode");
const isText = (node) => node !== null && typeOf.call(node) === 3;

// The text that `start` goes on from in the markup, and the elements that end or begin between them.
function textBefore(start, hidden) {
  const crossed = [];
  let [node, isInside] = [start, false];
  for (let steps = 0; steps < MAX_STEPS_BACK; steps++) {
    const next = isInside ? lastChildOf.call(node) : previousOf.call(node);
    if (!next && isInside) {
      isInside = false;
      continue;
    }
    node = next ?? holderOf.call(node);
    if (!node) return null;
    if (isText(node) && node.data) return { node, crossed };
    isInside = false;
    if (typeOf.call(node) !== 1 || hidden.has(node)) continue;
    if (BLOCK_TAGS.has(localNameOf.call(node))) return null;
    crossed.push(node);
    isInside = next !== null;
  }
  return null;
}

function boxOfLetter(text, offset) {
  const range = text.ownerDocument.createRange();
  range.setStart(text, offset);
  range.setEnd(text, offset + 1);
  return range.getBoundingClientRect();
}

// A drop cap, a word that comes letter by letter, and small cents each stand off and belong.
function mayBeOneWord(left, right) {
  const endsInADigit = /\d$/.test(left);
  if (endsInADigit !== /^\d/.test(right)) return false;
  return left.trim().length === 1 || right.trim().length === 1 || (endsInADigit && /^\d\d\s*$/.test(right));
}

function standsApart(text, hidden) {
  if (!isText(text) || !STARTS_A_WORD.test(text.data)) return false;
  const before = textBefore(text, hidden);
  if (!before || !ENDS_A_WORD.test(before.node.data.slice(-2)) || mayBeOneWord(before.node.data, text.data)) return false;
  const [one, other] = [boxOfLetter(before.node, before.node.length - 1), boxOfLetter(text, 0)];
  if (!one.width || !other.width) return false;
  const overlap = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
  if (overlap > Math.min(one.height, other.height) / 2) return Math.max(other.left - one.right, one.left - other.right) >= LEAST_GAP;
  // A line may also break by itself, inside a word or in a script that has no spaces.
  return before.crossed.some((element) => /^(?:block|flex|grid)$/.test(styleOf(element).display));
}
