// The console's editor: colours, Ctrl+Enter, and inserting a column's name.
(() => {
  const form = document.getElementById("sql-form");
  const area = form.querySelector("textarea");
  const copy = form.querySelector("pre");
  const keywords = `all and as asc between by case cross desc distinct else end except exists false
    filter from full group having ilike in inner intersect is join lateral left like limit not null
    offset on or order over partition recursive right select table then true union using values when
    where with`.split(/\s+/);
  // Only for the eye: the server's lexer decides what is a parameter.
  const kinds = {
    comment: /--.*|\/\*[^]*?\*\//,
    string: /'[^']*'/,
    given: /(?<![:\w]):[a-z_]\w*|\bembed(?=\()/,
    keyword: new RegExp(`\\b(?:${keywords.join("|")})\\b`),
  };
  const names = Object.keys(kinds);
  const token = new RegExp(names.map((name) => `(?<${name}>${kinds[name].source})`).join("|"), "gi");

  function colour() {
    const parts = [];
    let copied = 0;
    for (const match of area.value.matchAll(token)) {
      const span = document.createElement("span");
      span.className = `sql-${names.find((name) => match.groups[name])}`;
      span.textContent = match[0];
      parts.push(area.value.slice(copied, match.index), span);
      copied = match.index + match[0].length;
    }
    // Without the line break, an empty last line would have no height.
    copy.replaceChildren(...parts, `${area.value.slice(copied)}\n`);
  }

  area.addEventListener("input", colour);
  // Going back restores what was typed, without an input event.
  window.addEventListener("pageshow", colour);
  colour();

  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      form.requestSubmit();
    }
  });
  for (const button of document.querySelectorAll("[data-insert]")) {
    button.addEventListener("click", () => {
      area.setRangeText(button.textContent, area.selectionStart, area.selectionEnd, "end");
      area.focus();
      area.dispatchEvent(new Event("input"));
    });
  }
  document.querySelector("[data-confirm]")?.addEventListener("submit", (event) => {
    if (!confirm(event.target.dataset.confirm)) event.preventDefault();
  });
})();
