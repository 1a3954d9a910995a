// Says no to a consent banner. It never presses anything that accepts.

const CONSENT_TOPIC = pattern(CONFIG.consentTopic);
const REFUSAL = pattern(CONFIG.refusal);
const LONGEST_BANNER_TEXT = 4000;
const MAX_REFUSALS = 2;
let refusals = 0;

// A "Decline" button may as well belong to an invitation, so its surroundings have to agree.
function isInConsentBanner(button) {
  let onTopic = CONSENT_TOPIC.test(button.textContent);
  for (let box = parentOf(button); box; box = parentOf(box)) {
    const whole = box.matches("body, main");
    if (whole && window === top) return false;
    const text = (shadowOf(box) ?? box).textContent;
    const named = /cookie|consent|gdpr|cmp/i.test(["id", "class", "aria-label"].map((name) => box.getAttribute(name)).join());
    if (!named && !whole && (box.innerText ?? text).length > LONGEST_BANNER_TEXT) return false;
    onTopic ||= CONSENT_TOPIC.test(text);
    const floats = box.matches('dialog, [role$="dialog"]') || /fixed|sticky/.test(styleOf(box).position);
    if (onTopic && (named || floats || whole)) return true;
  }
  return false;
}

function refuseConsent() {
  if (refusals >= MAX_REFUSALS || !CONSENT_TOPIC.test(changes.text)) return false;
  const button = queryAll(CONFIG.refusalButtons).find(isShown)
    ?? queryAll('button, [role="button"], input[type="button"], input[type="submit"], a:not([href]), a[href^="#"], a[href^="javascript"]')
      .find((each) => REFUSAL.test(wordsOf(each) || each.value || "") && isShown(each) && isInConsentBanner(each));
  if (!button) return false;
  refusals++;
  button.click();
  return true;
}
