// Keep the narrator of the paragraph being read in the running head.
const [text, present] = ["text", "narrator"].map((id) => document.getElementById(id));
const head = present.closest("header");
const LINE = 48; // pixels below the head: a marker this near has the reader's eye
let copied = null;

function follow() {
  const edge = head.getBoundingClientRect().bottom + LINE;
  const markers = [...text.querySelectorAll(".narration")];
  const marker = markers.findLast((one) => one.parentElement.getBoundingClientRect().top <= edge) ?? markers[0];
  if (marker === copied) return;
  copied = marker;
  const focused = present.contains(document.activeElement) && document.activeElement.dataset.part;
  present.replaceChildren(...(marker?.cloneNode(true).children ?? []));
  present.style.cssText = marker?.style.cssText ?? "";
  present.querySelector(`[data-part="${focused}"]`)?.focus({ preventScroll: true });
}

// Scroll events do not bubble, and the page scrolls in a box of the admin's.
document.addEventListener("scroll", follow, { capture: true, passive: true });
new MutationObserver(follow).observe(text, { childList: true });
follow();
