// Finds a page's sign-in form, and what the page says. See form.py.
(tools, words) => {
  const { all, isShown, kindOf, namesOf, squash, parentOf } = tools;
  const is = (name, text) => new RegExp(words[name], "i").test(text);
  const CAPTCHAS = ":is(.g-recaptcha, .h-captcha, .cf-turnstile):not(button, [data-size=invisible]), input[name*=captcha i]:not([type=hidden])";
  const ALERTS = "[role=alert], [class*=error i], [class*=danger], [class*=negative], [class*=invalid]";

  const isUsable = (each) => isShown(each) && each.checkVisibility({ opacityProperty: true }) && !each.closest("[aria-hidden=true]");
  const fields = all("input").filter((each) => kindOf(each) === "field" && isUsable(each) && !each.disabled);
  const buttons = all("button, input[type=submit], input[type=button], input[type=image], [role=button], a").filter(isShown);
  const label = (each) => namesOf(each, "text")[0] ?? "";
  const about = (field) => [...namesOf(field, "text"), field.id, field.autocomplete, field.type].join(" ");
  const holds = (box, each) => each && (each === box || each.form === box || holds(box, parentOf(each)));

  // Its form; or without one, the nearest box that also has a button and, if there is one, a user's field.
  function boxOf(field) {
    let box = field;
    const wanted = [buttons.filter((each) => is("submit", label(each))), fields.filter((each) => each !== field && is("user", about(each)))];
    while (parentOf(box) && !wanted.every((group) => !group.length || group.some((each) => holds(box, each)))) box = parentOf(box);
    return field.form ?? box;
  }

  function formAround(field) {
    const box = boxOf(field);
    const own = fields.filter((each) => holds(box, each));
    const password = field.type === "password" ? field : null;
    const before = own.slice(0, own.indexOf(field)).filter((each) => each.type !== "password" && !each.readOnly && !is("notUser", about(each))).reverse();
    const user = password ? before.find((each) => is("user", about(each))) ?? before[0] ?? null : field;
    const choices = buttons.filter((each) => holds(box, each) && !is("notSubmit", label(each)));
    const real = choices.filter((each) => each.localName !== "a");
    const named = [...real, ...choices].filter((each) => is("submit", label(each)));
    const submit = named.find((each) => each.type === "submit") ?? named[0] ?? real.find((each) => each.type === "submit" && each.form) ?? null;
    const passwords = own.filter((each) => each.type === "password");
    const isNew = field.autocomplete === "new-password" || passwords.length > 1;
    const rank = 4 * (named.length > 0) + 2 * !isNew + !field.closest("header, nav, aside, footer");
    // A form to register, to subscribe or to change a password must never be sent.
    const hasOtherUse = !named.length && (isNew || !password || buttons.some((each) => holds(box, each) && each.localName !== "a" && is("otherUse", label(each))));
    return hasOtherUse ? null : { user, password, submit, box, rank };
  }

  const best = (starts) => starts.map(formAround).filter(Boolean).sort((one, other) => other.rank - one.rank)[0];
  const form = best(fields.filter((each) => each.type === "password" && !is("code", about(each))))
    ?? best(fields.filter((each) => is("user", about(each)) && !is("notUser", about(each)) && !each.closest("footer")));

  // A message may be gone again by the time that the page has settled.
  const lines = (element) => (element?.innerText ?? "").split("\n").map(squash).filter(Boolean);
  const alerts = () => all(ALERTS).filter(isShown).flatMap(lines);
  const seen = Symbol.for("yosoi.alerts");
  if (!window[seen] && document.body) {
    window[seen] = new Set();
    new MutationObserver(() => alerts().forEach((line) => window[seen].add(line)))
      .observe(document.body, { subtree: true, childList: true, characterData: true });
  }
  const headings = [document.title, ...all("h1, h2, legend").filter(isShown).map((each) => each.innerText)];
  return {
    user: form?.user,
    password: form?.password,
    submit: form?.submit,
    opener: buttons.find((each) => is("opener", label(each))),
    facts: {
      action: form?.submit?.getAttribute("formaction") ? form.submit.formAction
        : form?.box.localName === "form" ? new URL(form.box.getAttribute("action") ?? "", document.baseURI).href : "",
      origin: self.origin,
      has_captcha: all(CAPTCHAS).some((each) => (form ? holds(form.box, each) : fields.length < 2) && each.checkVisibility()),
      asks_for_code: !form?.password && (fields.some((each) => is("code", about(each))) || headings.some((text) => is("secondFactor", text))),
      lines: [...lines(document.body), ...all(":host > *").flatMap(lines)].slice(0, 2000),
      alerts: [...alerts(), ...(window[seen] ?? [])],
      invalid: [form?.user, form?.password].filter((each) => each?.value && !each.form?.noValidate).map((each) => each.validationMessage).filter(Boolean),
    },
  };
}
