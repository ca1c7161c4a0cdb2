// The keys of the adjudication queue. Each presses or focuses a control of the current dispute.
(() => {
  const cards = [...document.querySelectorAll(".dispute")];
  let current = null;
  let lastDecided = null;

  function mark(card) {
    current?.removeAttribute("aria-current");
    current = card;
    card.setAttribute("aria-current", "true");
  }

  function step(by) {
    const card = cards[cards.indexOf(current) + by];
    if (card) {
      card.focus({ preventScroll: true });
      card.scrollIntoView({ block: "nearest" });
    } else if (by > 0) {
      document.getElementById("more")?.focus();
    }
  }

  function press(key) {
    // A decision moves on, so undo means the last one unless this dispute has its own.
    const find = (card) => card?.querySelector(`[data-key="${CSS.escape(key)}"]`);
    const control = find(current) ?? (key === "u" ? find(lastDecided) : null);
    control?.focus();
    if (control?.matches("button")) control.click();
    return Boolean(control);
  }

  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("input, textarea, select")) {
      if (event.key === "Escape") event.target.closest(".dispute")?.focus();
      return;
    }
    if (event.key === "j" || event.key === "k") step(event.key === "j" ? 1 : -1);
    else if (event.repeat || !press(event.key)) return;
    event.preventDefault();
    // django-unfold has single-letter shortcuts of its own.
    event.stopPropagation();
  }

  for (const card of cards) {
    card.addEventListener("focusin", () => mark(card));
    card.addEventListener("htmx:afterSettle", ({ target }) => {
      const isDecided = target.matches("[data-decided]");
      if (isDecided) lastDecided = card;
      if (card !== current || document.activeElement.matches("input")) return;
      card.focus({ preventScroll: true });
      if (isDecided) step(1);
    });
  }
  if (cards.length) {
    mark(cards[0]);
    document.addEventListener("keydown", onKey, true);
  }
})();
