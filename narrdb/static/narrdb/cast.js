// Keep the ticked characters across searches and pages, until the change is confirmed.
(() => {
  const key = (book) => `narrdb-selection-${book}`;
  const confirmation = document.querySelector("[data-confirms]");
  confirmation?.addEventListener("submit", () => {
    sessionStorage.removeItem(key(confirmation.dataset.confirms));
  });

  const form = document.getElementById("selection");
  if (!form) return;
  const boxes = () => [...document.querySelectorAll("[form=selection]")];
  const clear = form.querySelector("[data-clear]");
  const chosen = new Map(JSON.parse(sessionStorage.getItem(key(form.dataset.book))));

  function show() {
    sessionStorage.setItem(key(form.dataset.book), JSON.stringify([...chosen]));
    for (const box of boxes()) box.checked = chosen.has(box.value);
    const all = document.querySelector("[data-all]");
    if (all) all.checked = boxes().every((box) => box.checked);
    form.querySelector("output").textContent = chosen.size
      ? `${chosen.size} selected: ${[...chosen.values()].join(", ")}`
      : "Tick several to change them at once.";
    form.querySelector("fieldset").disabled = !chosen.size;
    form.querySelector("[value=merge]").disabled = chosen.size < 2;
    clear.hidden = !chosen.size;
  }

  function choose(some, wanted) {
    for (const box of some) {
      if (wanted) chosen.set(box.value, box.dataset.name);
      else chosen.delete(box.value);
    }
    show();
  }

  document.addEventListener("change", ({ target }) => {
    if (target.matches("[form=selection]")) choose([target], target.checked);
    if (target.matches("[data-all]")) choose(boxes(), target.checked);
  });
  document.addEventListener("cast-refreshed", show);
  clear.addEventListener("click", () => {
    chosen.clear();
    show();
  });
  form.addEventListener("formdata", ({ formData }) => {
    formData.delete("id");
    for (const id of chosen.keys()) formData.append("id", id);
  });
  show();
})();

// When the rerun ends, replace the parts that it may have changed, but none that is being edited.
(() => {
  const CONTROLS = "a, button, input";
  const identity = (control) => [control.name, control.value, control.href, control.ariaLabel].join();
  const isInUse = (select) =>
    select === document.activeElement || [...select.options].some((one) => one.selected !== one.defaultSelected);

  function replace(part, fresh) {
    if (!fresh || [...part.querySelectorAll("select")].some(isInUse)) return;
    const focused = part.contains(document.activeElement) && identity(document.activeElement);
    part.replaceWith(fresh);
    fresh.hidden = false;
    [...fresh.querySelectorAll(CONTROLS)].find((one) => identity(one) === focused)?.focus({ preventScroll: true });
  }

  document.addEventListener("books-finished", async () => {
    // A redirect means that the character has left the cast, or that the user is signed out.
    const response = await fetch(location.href, { redirect: "error" }).catch(() => null);
    if (!response?.ok) {
      document.querySelector("#rerun [data-note]").textContent = "The rerun has ended. Reload this page to see its result.";
      return;
    }
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const part of document.querySelectorAll("[data-refresh]")) replace(part, page.getElementById(part.id));
    document.dispatchEvent(new Event("cast-refreshed"));
  });
})();
