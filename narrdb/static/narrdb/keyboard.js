// Let a keyboard work django-unfold's frame, whose buttons are plain elements that heed only clicks.
(() => {
  const FOCUSABLE = "a[href], button, input:not([type=hidden]), select, textarea, [tabindex='0']";
  // For the buttons that show only an icon, by the variable of Alpine's that they set.
  const NAMES = {
    sidebarDesktopOpen: "Show or hide the menu",
    sidebarMobileOpen: "Show or hide the menu",
    openRelatedWidgetWrapper: "More actions",
    openTheme: "Light or dark",
    showPassword: "Show or hide the password",
  };
  // Alpine shows an element a frame or two after the click.
  const MOST_FRAMES = 20;
  // The panels that keys have opened, each with its button. The innermost is the last.
  const entered = [];

  const variableOf = (button) => button.getAttribute("x-on:click").match(/\w+/)[0];
  const isShown = (element) => element.getClientRects().length > 0;

  function makeButtons() {
    for (const element of document.querySelectorAll("[x-on\\:click]")) {
      // One with no text is a backdrop, for which Escape stands in.
      if (element.matches(FOCUSABLE) || !element.textContent.trim()) continue;
      element.tabIndex = 0;
      element.setAttribute("role", "button");
      if (NAMES[variableOf(element)]) element.setAttribute("aria-label", NAMES[variableOf(element)]);
    }
  }

  // An icon is a ligature, whose letters a screen reader would read out before the control's name.
  function silenceIcons() {
    for (const icon of document.querySelectorAll(":is(a, button, [role=button]) .material-symbols-outlined")) {
      const hasWords = icon.closest("a, button, [role=button]").textContent.trim() !== icon.textContent.trim();
      if (hasWords) icon.setAttribute("aria-hidden", "true");
    }
  }

  // Select2 hides the select that has the label, and leaves its own parts nameless.
  function nameSelects() {
    for (const select of document.querySelectorAll("select.select2-hidden-accessible")) {
      const name = select.labels[0]?.textContent.trim() || select.name;
      for (const part of select.nextElementSibling.querySelectorAll("[role], input")) part.setAttribute("aria-label", name);
    }
  }

  // A panel may be anywhere in the order of the page, so Tab alone might not lead into it.
  async function enterPanel(button) {
    const variable = variableOf(button);
    const selector = variable === "sidebarMobileOpen" ? "#nav-sidebar" : `[x-show="${variable}"]`;
    for (let frame = 0; frame < MOST_FRAMES && Alpine.$data(button)[variable] === true; frame++) {
      await new Promise(requestAnimationFrame);
      const panel = [...document.querySelectorAll(selector)].find(isShown);
      if (!panel) continue;
      entered.push({ button, variable, panel });
      return [...panel.querySelectorAll(FOCUSABLE)].find((one) => isShown(one) && one.tabIndex >= 0)?.focus();
    }
  }

  function leavePanel() {
    const { button, variable } = entered.pop();
    Alpine.$data(button)[variable] = false;
    button.focus();
  }

  function onKey(event) {
    const { key, target } = event;
    // A choice inside a panel may have closed it.
    while (entered.length && !isShown(entered.at(-1).panel)) entered.pop();
    const opened = entered.at(-1);
    const isPress = ["Enter", " "].includes(key) && target.matches("[role=button][x-on\\:click]");
    // An open list of Select2's takes the first Escape.
    const isEscape = key === "Escape" && opened && !document.querySelector(".select2-container--open");
    if (!isPress && !isEscape) return;
    event.preventDefault();
    // The page's own commands must not take the key too: on the review desk, Enter saves a label.
    event.stopPropagation();
    if (isEscape || variableOf(target) === opened?.variable) return leavePanel();
    target.click();
    enterPanel(target);
  }

  addEventListener("keydown", onKey, true);
  // A panel covers the page, so the focus must not go on behind it.
  addEventListener("keyup", ({ key, target }) => {
    const hasLeft = entered.length && !entered.at(-1).panel.contains(target) && !target.closest(".select2-container");
    if (key === "Tab" && hasLeft) leavePanel();
  });
  addEventListener("pointerdown", () => (entered.length = 0));
  addEventListener("DOMContentLoaded", () => {
    document.getElementById("main")?.setAttribute("role", "main");
    makeButtons();
    silenceIcons();
  });
  // Select2 starts on a timer of jQuery's, which may come after the load.
  addEventListener("load", () => window.django?.jQuery?.(nameSelects));
})();
