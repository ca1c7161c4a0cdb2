// The dialog that finds a character by name or alias, or adds one. The server matches the names.
import { GLANCE_MS } from "./keys.js";
import { request } from "./review-outbox.js";
import { byId, element, nameTag } from "./review-view.js";

const NOBODY = -1;

export class CastSearch {
  #dialog = byId("search");
  #input = this.#dialog.querySelector("input");
  #address;
  #obstacle;
  #onChoice;
  // The server's answer for what is in the field, or null while it is on its way.
  #reply = null;
  #options = [];
  #chosen = NOBODY;
  // From when the highlighted option can have been read.
  #readableAt = 0;
  #isLoading = false;
  #isEnterWaiting = false;

  // `obstacle` says why no answer can be given at the moment, if that is so.
  constructor(address, { obstacle, onChoice }) {
    this.#address = address;
    this.#obstacle = obstacle;
    this.#onChoice = onChoice;
    this.#input.addEventListener("input", () => this.#search());
    this.#input.addEventListener("keydown", (event) => this.#press(event));
    this.#dialog.querySelector("[data-cancel]").addEventListener("click", () => this.#close());
    // A click between the options must not take the keys away from the field.
    this.#dialog.addEventListener("mousedown", (event) => event.target === this.#input || event.preventDefault());
  }

  open() {
    this.#input.value = "";
    this.#options = [];
    this.#dialog.showModal();
    this.#search();
  }

  #search() {
    this.#reply = null;
    this.#isEnterWaiting = false;
    this.#highlight(NOBODY);
    this.#advise("");
    this.#load();
  }

  // One request at a time, so that fast typing does not queue one for each letter.
  async #load() {
    if (this.#isLoading) return;
    this.#isLoading = true;
    const typed = this.#input.value;
    const reply = await request(`${this.#address}?${new URLSearchParams({ q: typed })}`).catch((failure) => ({ failure }));
    this.#isLoading = false;
    if (!this.#dialog.open) return;
    if (typed !== this.#input.value) return this.#load();
    if (reply.failure) return this.#advise(`${reply.failure.message} Press Enter to try again.`);
    const name = typed.trim();
    this.#reply = reply;
    this.#options = reply.canAdd ? [...reply.cast, { speaker: name, name, isNew: true }] : reply.cast;
    this.#highlight(reply.certain || reply.likely ? 0 : NOBODY, reply.certain ? 0 : GLANCE_MS);
    if (this.#isEnterWaiting) this.#enter();
  }

  #press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    event.stopPropagation();
    if (step) this.#move(step);
    else if (!event.repeat) this.#enter();
  }

  #move(step) {
    const count = this.#options.length;
    if (!this.#reply || !count) return;
    this.#highlight(this.#chosen === NOBODY && step < 0 ? count - 1 : (this.#chosen + step + count) % count);
  }

  // Takes a name that is certain, or an option that the user has seen highlighted.
  #enter() {
    this.#isEnterWaiting = false;
    const option = this.#options[this.#chosen];
    const [first] = this.#options;
    if (this.#obstacle()) {
      this.#advise(this.#obstacle());
    } else if (!this.#reply) {
      this.#isEnterWaiting = true;
      this.#load();
    } else if (option && performance.now() >= this.#readableAt) {
      this.#take(option);
    } else if (first?.isNew) {
      this.#advise(`Nobody is called “${first.name}”. To add them, press ↓ and then Enter, or click below.`);
    } else if (first && this.#input.value.trim()) {
      this.#highlight(0, GLANCE_MS);
      this.#advise(`Did you mean ${first.name}? Press Enter again, or choose another.`);
    }
  }

  #highlight(index, readingTime = 0) {
    this.#chosen = index;
    this.#readableAt = performance.now() + readingTime;
    const buttons = this.#options.map((one, place) => {
      const note = one.isNew ? "Add to the cast" : one.aliases.join(", ");
      const button = element("button", "", nameTag(one), element("span", "quiet small", note));
      button.ariaSelected = place === index;
      // The second click of a double click on "Someone else" lands here.
      const onclick = ({ detail: clicks }) => clicks > 1 || this.#take(one);
      // Until the list is up to date, it may change under the pointer.
      return Object.assign(button, { id: `match-${place}`, role: "option", tabIndex: -1, disabled: !this.#reply, onclick });
    });
    byId("matches").replaceChildren(...buttons);
    this.#input.setAttribute("aria-activedescendant", buttons[index]?.id ?? "");
  }

  #advise(text) {
    byId("search-advice").textContent = text;
  }

  #take(one) {
    if (this.#obstacle()) return this.#advise(this.#obstacle());
    this.#close();
    this.#onChoice(one);
  }

  #close() {
    this.#input.blur();
    this.#dialog.close();
  }
}
