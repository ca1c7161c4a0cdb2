// Send the chosen files one at a time, so that a folder may hold any number and one failure
// stops no other.
(() => {
  const form = document.getElementById("upload");
  const outcomes = document.getElementById("outcomes");
  const summary = document.getElementById("summary");
  const bar = document.getElementById("sent");
  const button = form.querySelector("button");
  const pickers = [...form.querySelectorAll("[type=file]")];

  // The server sees only a file's name, so hidden folders are left out here.
  function isHidden(file) {
    const folders = file.webkitRelativePath.split("/").slice(1);
    return [...folders, file.name].some((name) => name.startsWith("."));
  }

  function refuse(file, cause) {
    const row = document.createElement("li");
    row.innerHTML = '<span></span><span class="badge badge-failed">Refused</span>';
    row.firstChild.textContent = `${file.name}: ${cause}`;
    outcomes.append(row);
  }

  async function send(file) {
    if (file.size > Number(form.dataset.limit)) return refuse(file, form.dataset.tooLarge);
    const body = new FormData(form);
    body.set("files", file);
    try {
      const headers = { "HX-Request": "true" };
      const response = await fetch(form.action, { method: "POST", body, headers });
      const text = await response.text();
      const explained = response.headers.get("Content-Type")?.startsWith("text/plain");
      if (response.ok) outcomes.insertAdjacentHTML("beforeend", text);
      else refuse(file, explained ? text : `the server answered ${response.status}; try again.`);
    } catch {
      refuse(file, "it could not be sent; try again.");
    }
  }

  // django-unfold takes every file input for its own widget, and fails on these.
  form.addEventListener("change", (event) => event.stopPropagation(), { capture: true });

  const warn = (event) => event.preventDefault();

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const files = pickers.flatMap((picker) => [...picker.files]).filter((file) => !isHidden(file));
    if (!files.length) {
      summary.textContent = "Choose some files or a folder first. Hidden files are skipped.";
      return;
    }
    button.disabled = true;
    Object.assign(bar, { hidden: false, max: files.length, value: 0 });
    window.addEventListener("beforeunload", warn);
    for (const file of files) {
      summary.textContent = `Sending ${bar.value + 1} of ${files.length}…`;
      await send(file);
      bar.value += 1;
    }
    window.removeEventListener("beforeunload", warn);
    summary.textContent = "Done. The analysis goes on if you leave this page.";
    pickers.forEach((picker) => (picker.value = ""));
    button.disabled = false;
    bar.hidden = true;
  });
})();
