// The reader: its editors, the bar for a selection, and refreshing the text in place.
import { isText } from "./keys.js";
import { scroller, show } from "./popups.js";
import { isInside, quotationsIn, spanOf } from "./reader-offsets.js";

const [leaf, text, editor, bar, mentions] = ["leaf", "text", "editor", "selection", "mentions"]
  .map((id) => document.getElementById(id));
let opener = null;
let openedAt = null; // the place of the words that the editor is about
// What has been typed since an editor was asked for, until it arrives.
let typedAhead = null;

function closeEditor() {
  if (editor.contains(document.activeElement)) opener?.focus({ preventScroll: true });
  editor.hidden = true;
}

function openEditor(element) {
  const editorOfSpan = element.matches(".mention") ? leaf.dataset.mentionEditor : leaf.dataset.turnEditor;
  if (!editorOfSpan) return;
  const { start, end } = element.dataset;
  askForEditor(element.dataset.editor ?? `${editorOfSpan}?${new URLSearchParams({ start, end })}`, element, element);
}

function addMention() {
  const range = getSelection().getRangeAt(0).cloneRange();
  getSelection().removeAllRanges();
  askForEditor(`${leaf.dataset.mentionEditor}?${new URLSearchParams({ ...spanOf(range, text), new: 1 })}`, leaf, range);
}

function askForEditor(address, source, words) {
  [opener, openedAt] = [source, words];
  bar.hidden = true;
  typedAhead = "";
  htmx.ajax("GET", address, { source: opener, target: editor })
    .finally(() => (typedAhead = null));
}

function offerForSelection() {
  const selection = getSelection();
  const range = selection.isCollapsed ? null : selection.getRangeAt(0);
  const span = range && spanOf(range, text);
  if (!span) {
    if (!bar.contains(document.activeElement)) bar.hidden = true;
    return;
  }
  const quotations = quotationsIn(span, text);
  const fields = { ...span, old_start: quotations[0]?.start, old_end: quotations[0]?.end };
  for (const [name, value] of Object.entries(fields)) bar.elements[name].value = value ?? "";
  for (const button of bar.querySelectorAll("[data-overlaps]")) {
    const { overlaps } = button.dataset;
    button.hidden = overlaps === "inside" ? !isInside(span, quotations) : Number(overlaps) !== quotations.length;
  }
  bar.querySelector("a").href = `?at=${span.start}&to=${span.end}`;
  show(bar, range.getBoundingClientRect());
}

function refresh() {
  // A newer refresh aborts this one. Any other failure is reported by htmx's own events.
  htmx.ajax("GET", location.pathname + location.search, { source: text, target: text }).catch(() => {});
}

// Mentions and skipped spans answer a click, so Tab and Enter must reach them too.
const CLICKABLE = [leaf.dataset.mentionEditor && ".mention", document.getElementById("unskip") && ".skipped"].filter(Boolean);

function addTabStops(root) {
  for (const selector of CLICKABLE) root.querySelectorAll(selector).forEach((words) => (words.tabIndex = 0));
}

const placeOf = ({ dataset }) => dataset.start ?? dataset.editor ?? dataset.tagged;

// Only the paragraphs that differ are replaced, and the one being read stays where it is.
function patch(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  addTabStops(template.content);
  const [old, fresh] = [[...text.children], [...template.content.children]];
  if (old.length !== fresh.length) return text.replaceChildren(...fresh);
  const place = old.findIndex((paragraph) => paragraph.getBoundingClientRect().bottom > 0);
  const top = () => text.children[place]?.getBoundingClientRect().top ?? 0;
  const before = top();
  const { activeElement } = document;
  const focused = text.contains(activeElement) && placeOf(activeElement);
  old.forEach((paragraph, index) => paragraph.isEqualNode(fresh[index]) || paragraph.replaceWith(fresh[index]));
  scroller(leaf).scrollBy(0, top() - before);
  if (focused) [...text.querySelectorAll(activeElement.matches(".mention") ? ".mention" : "button")].find((one) => placeOf(one) === focused)?.focus({ preventScroll: true });
}

function withMentions(address) {
  const url = new URL(address);
  if (mentions.checked) url.searchParams.set("mentions", "1");
  else url.searchParams.delete("mentions");
  return url;
}

text.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target !== text || detail.isError) return;
  detail.shouldSwap = false;
  patch(detail.serverResponse);
});

editor.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target !== editor) return target.scrollIntoView({ block: "nearest" });
  // The first click of a double click asks for an editor, and the second selects a word instead.
  if (!bar.hidden) return;
  if (editor.hidden) show(editor, openedAt.getBoundingClientRect());
  const field = editor.querySelector(".field");
  if (typedAhead) field.value = typedAhead;
  const first = field.value ? field : (editor.querySelector(".action-main") ?? field);
  first.focus({ preventScroll: true });
  typedAhead = null;
});

// A name goes into the field, or its spaces and Enter would press the button that has the focus.
document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, select, textarea")) return;
  if (typedAhead !== null && (isText(event) || (typedAhead && [" ", "Enter"].includes(event.key)))) {
    event.preventDefault();
    if (event.key !== "Enter") typedAhead += event.key;
  } else if (isText(event) && editor.contains(event.target)) {
    editor.querySelector(".field").focus({ preventScroll: true });
  }
});

document.addEventListener("reader-saved", () => {
  closeEditor();
  bar.hidden = true;
  getSelection().removeAllRanges();
  // A mention that has just been added must show.
  if (opener === leaf && !mentions.checked) mentions.click();
  else refresh();
  opener = null;
});

document.addEventListener("books-finished", refresh);

document.addEventListener("click", ({ target, defaultPrevented }) => {
  if (target.closest("[data-close]") || !target.closest("#editor, #failure")) closeEditor();
  if (target.closest("[data-new-mention]")) addMention();
  const element = !defaultPrevented && target.closest("#text [data-start], [data-editor]");
  // The click that ends a drag over some words is meant for the selection.
  if (element && (element.matches("button") || getSelection().isCollapsed)) openEditor(element);
});

text.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || typedAhead !== null || !event.target.matches(".mention, .skipped")) return;
  event.preventDefault();
  event.target.click();
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  closeEditor();
  bar.hidden = true;
});

// The bar waits for the end of a drag, or it would get under the pointer.
let dragging = false;
text.addEventListener("pointerdown", () => {
  dragging = bar.hidden = true;
});
for (const ending of ["pointerup", "pointercancel"]) {
  document.addEventListener(ending, () => {
    if (dragging) offerForSelection();
    dragging = false;
  });
}
document.addEventListener("selectionchange", () => dragging || offerForSelection());
// Pressing one of its buttons must not clear the selection.
bar.addEventListener("mousedown", (event) => event.preventDefault());

mentions.addEventListener("change", () => {
  history.replaceState(null, "", withMentions(location.href));
  for (const link of document.querySelectorAll("a[data-page]")) link.href = withMentions(link.href);
  refresh();
});

addTabStops(text);
const contents = document.querySelector(".reader-contents ol");
contents.scrollTop = contents.querySelector("[aria-current]").offsetTop - contents.clientHeight / 2;
const linked = text.querySelector("mark") ?? text.querySelector(".paragraph-target");
// The start of a passage taller than the window matters more than its middle.
linked?.scrollIntoView({ block: linked.offsetHeight > innerHeight / 2 ? "start" : "center" });
