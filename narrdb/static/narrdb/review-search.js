// The dialog that finds a character by name or alias, or takes a new name.
import { request } from "./review-outbox.js";
import { byId, element, nameTag } from "./review-view.js";

const MOST_MATCHES = 8; // more are quicker to narrow down than to read

const fold = (name) =>
  name.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("’", "'").replaceAll("œ", "oe").replace(/[\s.]+/g, " ").trim();

function matches(cast, typed) {
  const key = fold(typed);
  const fits = (name) => key.split(" ").every((word) => ` ${fold(name)}`.includes(` ${word}`));
  const exact = cast.filter((one) => fold(one.name) === key);
  const byName = cast.filter((one) => fits(one.name));
  const byAlias = cast.filter((one) => one.aliases.some(fits));
  const found = [...new Set([...exact, ...byName, ...byAlias])].slice(0, MOST_MATCHES);
  const isKnown = exact.length || byAlias.some((one) => one.aliases.map(fold).includes(key));
  const name = typed.trim();
  return key && !isKnown ? [...found, { speaker: name, name, isNew: true }] : found;
}

export class CastSearch {
  #dialog = byId("search");
  #input = this.#dialog.querySelector("input");
  #address;
  #onChoice;
  #cast = null;
  #found = [];
  #chosen = 0;

  constructor(address, onChoice) {
    this.#address = address;
    this.#onChoice = onChoice;
    this.#input.addEventListener("input", () => this.#filter());
    this.#input.addEventListener("keydown", (event) => this.#press(event));
  }

  // An open list is left as it is, so that Enter takes what is shown.
  async load() {
    const reply = await request(this.#address).catch(() => null);
    const wasMissing = !this.#cast;
    this.#cast = reply?.cast ?? this.#cast;
    if (wasMissing) this.#filter();
  }

  open() {
    this.#input.value = "";
    this.#filter();
    this.#dialog.showModal();
    this.load();
  }

  #filter() {
    this.#found = this.#cast ? matches(this.#cast, this.#input.value) : [];
    this.#chosen = 0;
    this.#draw();
  }

  #draw() {
    const options = this.#found.map((one, index) => {
      const note = one.isNew ? "Add to the cast" : one.aliases.join(", ");
      const option = element("button", "", nameTag(one), element("span", "quiet small", note));
      option.ariaSelected = index === this.#chosen;
      const onclick = () => this.#take(one);
      return Object.assign(option, { id: `match-${index}`, role: "option", tabIndex: -1, onclick });
    });
    byId("matches").replaceChildren(...(this.#cast ? options : ["The cast has not loaded yet."]));
    this.#input.setAttribute("aria-activedescendant", `match-${this.#chosen}`);
  }

  #press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const count = this.#found.length;
    if (event.isComposing || !count || !(step || event.key === "Enter")) return;
    event.preventDefault();
    event.stopPropagation();
    if (!step) return this.#take(this.#found[this.#chosen]);
    this.#chosen = (this.#chosen + step + count) % count;
    this.#draw();
  }

  #take(one) {
    this.#input.blur();
    this.#dialog.close();
    this.#onChoice(one);
  }
}
