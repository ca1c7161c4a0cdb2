// Keep the ticked characters across searches and pages, until the change is confirmed.
(() => {
  const key = (book) => `narrdb-selection-${book}`;
  const confirmation = document.querySelector("[data-confirms]");
  confirmation?.addEventListener("submit", () => {
    sessionStorage.removeItem(key(confirmation.dataset.confirms));
  });

  const form = document.getElementById("selection");
  if (!form) return;
  const boxes = [...document.querySelectorAll("[form=selection]")];
  const all = document.querySelector("[data-all]");
  const clear = form.querySelector("[data-clear]");
  const chosen = new Map(JSON.parse(sessionStorage.getItem(key(form.dataset.book))));

  function show() {
    sessionStorage.setItem(key(form.dataset.book), JSON.stringify([...chosen]));
    for (const box of boxes) box.checked = chosen.has(box.value);
    if (all) all.checked = boxes.every((box) => box.checked);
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

  for (const box of boxes) box.addEventListener("change", () => choose([box], box.checked));
  all?.addEventListener("change", () => choose(boxes, all.checked));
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
