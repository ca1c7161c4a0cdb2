// Close an in-place editor with its Cancel button or the Escape key.
(() => {
  function close(editor) {
    if (!editor) return;
    document.querySelector(`[hx-target="#${editor.id}"]`).focus();
    editor.replaceChildren();
  }

  document.addEventListener("click", ({ target }) => {
    if (target.matches("[data-cancel]")) close(target.closest(".editor"));
  });
  document.addEventListener("keydown", ({ key, target }) => {
    if (key === "Escape") close(target.closest(".editor"));
  });
})();
