// Keep the status of unfinished books live, with one request for all of them.
(() => {
  const address = document.currentScript.dataset.address;
  const PAUSE_MS = 1500;
  // Keeps the address short. Books are analysed in order, so the rest get their turn.
  const MOST_WATCHED = 100;

  async function refresh() {
    const busy = [...document.querySelectorAll("[data-busy]")].slice(0, MOST_WATCHED);
    if (!busy.length || document.hidden) return;
    const query = new URLSearchParams(busy.map((element) => ["book", element.dataset.busy]));
    const response = await fetch(`${address}?${query}`, { headers: { "HX-Request": "true" } });
    if (!response.ok) return;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const part of fresh.querySelectorAll("[data-live]")) {
      for (const stale of document.querySelectorAll(`[data-live="${part.dataset.live}"]`)) {
        stale.replaceWith(part.cloneNode(true));
      }
    }
    if (!document.querySelector("[data-busy]")) document.dispatchEvent(new Event("books-finished"));
  }

  const watch = () => setTimeout(() => refresh().finally(watch), PAUSE_MS);
  watch();
})();
