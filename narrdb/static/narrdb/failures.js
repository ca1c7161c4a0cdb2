// Say so when a request fails. An open editor stays open, so that nothing typed is lost.
(() => {
  const notice = document.getElementById("failure");
  let unsaved = false;

  function cause(xhr) {
    if (!xhr.status) return "The server did not answer.";
    if (xhr.getResponseHeader("Content-Type")?.startsWith("text/plain")) return xhr.responseText;
    if (xhr.status === 403) return "You lack the permission, or must reload and sign in again.";
    if (xhr.status === 404) return "That is no longer there. Reload the page.";
    return `The server failed (${xhr.status}).`;
  }

  function report({ detail }) {
    const saving = detail.requestConfig.verb === "post";
    if (unsaved && !saving) return;
    unsaved = saving;
    notice.textContent = (saving ? "Not saved. " : "") + cause(detail.xhr);
    notice.hidden = false;
  }

  function dismiss() {
    unsaved = false;
    notice.hidden = true;
  }

  document.addEventListener("htmx:responseError", report);
  document.addEventListener("htmx:sendError", report);
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    // A poll that succeeds does not make up for a save that failed.
    if (!detail.isError && (!unsaved || detail.requestConfig.verb === "post")) dismiss();
  });
  notice.addEventListener("click", dismiss);
})();
