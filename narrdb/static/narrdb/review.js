// Review by keyboard: what each key and button does.
import { isText } from "./keys.js";
import { Desk } from "./review-desk.js";
import { CastSearch } from "./review-search.js";
import { byId, counted, glimpse, say } from "./review-view.js";

const KEYS = {
  enter: "confirm", e: "exchange", g: "group", n: "notSpeech", x: "unknowable",
  arrowright: "skip", s: "skip", arrowleft: "back", b: "back", arrowup: "above", arrowdown: "below",
  u: "undo", "?": "help",
};

const setup = JSON.parse(byId("review-setup").textContent);
const desk = new Desk(setup);
const search = new CastSearch(setup.cast, { obstacle, onChoice: answer });
// What can be undone, oldest first: each with its card, and its rows as they were.
const steps = [];

const refuse = (text) => say(text, { isRefusal: true });

function send(fields, report) {
  const entry = desk.outbox.add(fields);
  desk.drawOutbox();
  say(report);
  return entry;
}

function drawCount() {
  const starts = steps.flatMap((step) => step.rows.map((row) => row.start));
  byId("done").textContent = new Set(starts).size;
}

// `said` pairs each row with its speaker.
function record(said, summary, details = {}) {
  const answers = said.map(([{ start, end }, { speaker }]) => ({ start, end, speaker }));
  const voices = Object.fromEntries(
    said.map(([row, { speaker, name }]) => [row.start, { speaker, name, standing: "yours" }]),
  );
  for (const old of desk.outbox.refused) {
    if (old.answers?.every(({ start }) => voices[start])) desk.outbox.discard(old);
  }
  const entry = send({ answers, voices, summary, start: desk.card.start, ...details }, summary);
  steps.push({ entry, card: desk.card, rows: said.map(([row]) => row) });
  drawCount();
  desk.draw();
  desk.next();
}

function answer(voice) {
  const { row } = desk;
  record([[row, voice]], `${glimpse(row)}: ${voice.name}`, { sampled: desk.drawn.has(row.start) });
}

function choose(number) {
  const candidate = desk.card.candidates[number - 1];
  if (candidate) answer(candidate);
  else refuse(`Nobody is on the key ${number}.`);
}

function confirm() {
  const { voice } = desk.row;
  if (voice.speaker) answer(voice);
  else refuse("There is no prediction to confirm. Choose a speaker.");
}

function exchange() {
  // Turns that were right would leave the sample this way, and wrong ones would stay in it.
  if (setup.isSample) return refuse("In the random sample, answer one turn at a time.");
  if (!desk.isExchangeSeen) return refuse("A speaker has just changed. Look, and press again.");
  const rows = desk.exchange;
  if (!rows.length) return refuse("Nothing on screen is left to confirm.");
  record(rows.map((row) => [row, row.voice]), `Confirmed ${counted(rows.length, "turn")}`);
}

function undo() {
  if (!steps.length) return refuse("Nothing to undo here. Earlier changes are under History.");
  const { entry, card, rows } = steps.pop();
  const voices = Object.fromEntries(rows.map((row) => [row.start, row.voice]));
  const summary = `Undo: ${entry.summary}`;
  if (entry.refusal) desk.outbox.discard(entry);
  send({ undoes: entry.token, voices, summary, start: card.start }, summary);
  drawCount();
  desk.returnTo(card);
}

function move(step) {
  const turns = desk.rows.filter((row) => row.voice);
  const row = turns[turns.findIndex(({ start }) => start === desk.card.start) + step];
  if (row) desk.go({ at: row.start });
  else refuse("No other turn is near on that side.");
}

const ON_THE_TURN = {
  confirm,
  exchange,
  group: () => answer({ speaker: "_group", name: "A group" }),
  notSpeech: () => answer({ speaker: "_not_speech", name: "Not speech" }),
  unknowable: () => answer({ speaker: "_unknowable", name: "Cannot be known" }),
  skip() {
    desk.skipped.add(desk.card.start);
    say(`Skipped ${glimpse(desk.row)}`);
    desk.next();
  },
};
const AT_ANY_TIME = {
  // Even between turns: the letters that follow must go into its field, and not run as commands.
  search: () => search.open(),
  undo,
  back: () => desk.back() || refuse("This is the first turn that you saw."),
  above: () => desk.card && move(-1),
  below: () => desk.card && move(1),
  help: () => (byId("help").open ? byId("help").close() : byId("help").showModal()),
  again() {
    desk.skipped.clear();
    desk.next();
  },
};

// Why no answer can be given just now, if that is so.
function obstacle() {
  if (!desk.isSeen) return "That came before the turn was on screen, and did nothing.";
  return desk.card ? "" : "No turn is waiting in this queue.";
}

function run(command) {
  if (AT_ANY_TIME[command]) AT_ANY_TIME[command]();
  else if (obstacle()) refuse(obstacle());
  else if (ON_THE_TURN[command]) ON_THE_TURN[command]();
  else choose(Number(command));
}

function commandOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  // Some keyboards type it with AltGr.
  if (key === "/" && !metaKey) return "search";
  if (ctrlKey || metaKey) return key === "z" && !shiftKey ? "undo" : null;
  // A capital begins a name.
  if (altKey || (shiftKey && /^[a-z]$/i.test(key))) return null;
  // By its place, since on a French keyboard a digit needs Shift.
  return KEYS[key.toLowerCase()] ?? (key.match(/^([1-9])$/) ?? code.match(/^Digit([1-9])$/))?.[1];
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (target.closest("input, select, textarea") || byId("search").open) return;
  const command = commandOf(event);
  const isHelping = byId("help").open;
  if (command === "search" || (!command && isText(event))) {
    byId("help").close();
    search.open();
    // A letter that is no command goes on into the search's field.
    if (command) event.preventDefault();
    return;
  }
  if (!command || (command === "confirm" && target.closest("a, button"))) return;
  event.preventDefault();
  if (event.repeat) refuse("A key that is held down counts once.");
  else if (isHelping) byId("help").close();
  else run(command);
});

byId("review").addEventListener("click", ({ target, detail: clicks }) => {
  const button = target.closest("[data-command]");
  const line = target.closest("[data-start]:not([aria-current])");
  // After a click with the mouse, Enter must confirm and not press that button again.
  if (clicks) button?.blur();
  if (button && clicks > 1 && button.closest("#candidates, #answers")) refuse("A double click counts once.");
  else if (button) run(button.dataset.command);
  else if (line && getSelection().isCollapsed) desk.go({ at: line.dataset.start });
});
byId("help").addEventListener("click", () => byId("help").close());
byId("queue").addEventListener("change", ({ currentTarget }) => currentTarget.submit());

// Where the answers are below the conversation, the two fill the screen.
const [passage, answers] = [".review-passage", ".review-answers"].map((one) => document.querySelector(one));
if (answers.offsetTop > passage.offsetTop) byId("review").scrollIntoView();

const at = new URLSearchParams(location.search).get("at");
desk.go(at === null ? {} : { at });
desk.drawOutbox();
desk.outbox.send();
