// A password's form renews the session. A second click would make the browser drop the answer that
// has the new cookie, and so log the user out, which no answer of the server can prevent.
(() => {
  // After this long the user has stopped the request, or the network has lost it.
  const PATIENCE_MS = 10_000;
  let sentAt = -Infinity;

  document.addEventListener("submit", (event) => {
    if (![...event.target.querySelectorAll("[type=password]")].some((field) => field.value)) return;
    if (performance.now() - sentAt < PATIENCE_MS) event.preventDefault();
    else sentAt = performance.now();
  });
  addEventListener("pageshow", () => (sentAt = -Infinity));
})();
