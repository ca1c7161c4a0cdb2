// A curator's controls for skipped text, in the bar for a selection.
const [text, skipping, unskip] = ["text", "skipping", "unskip"].map((id) => document.getElementById(id));

// The span on which Enter was pressed. The bar follows the whole text, so Tab is no way to it.
let entered = null;

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  if (selection.isCollapsed) return;
  const range = selection.getRangeAt(0);
  unskip.hidden = ![...text.querySelectorAll(".skipped")].some((piece) => range.intersectsNode(piece));
  skipping.open = false;
  if (entered === document.activeElement) unskip.focus({ preventScroll: true });
});

// A click selects the whole of a skipped span, which may run over several paragraphs.
text.addEventListener("click", ({ target, detail: clicks }) => {
  const clicked = target.closest(".skipped");
  if (!clicked || !getSelection().isCollapsed) return;
  entered = clicks ? null : clicked;
  const pieces = [...text.querySelectorAll(`[data-skip="${clicked.dataset.skip}"]`)];
  getSelection().setBaseAndExtent(pieces[0], 0, pieces.at(-1), pieces.at(-1).childNodes.length);
});

unskip.form.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || !entered) return;
  getSelection().removeAllRanges();
  entered.focus({ preventScroll: true });
  entered = null;
});
