// Preview again whenever the file or a column changes.
(() => {
  const form = document.getElementById("metadata");

  function preview(event) {
    // django-unfold takes every file input for its own widget, and fails on this one.
    event.stopPropagation();
    // The columns chosen for one file mean nothing for the next.
    if (event.target.type === "file") document.getElementById("preview").replaceChildren();
    form.requestSubmit();
  }

  form.addEventListener("change", preview, { capture: true });
})();
