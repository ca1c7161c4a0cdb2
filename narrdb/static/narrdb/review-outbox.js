// Answers wait here, and in the browser's storage, until the server has stored them.

// Far longer than a rerun holds the book's lock.
const PATIENCE_MS = 20_000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 15_000;

export class Failure extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

export async function request(address, body) {
  // Signing in again, in another tab, changes the cookie.
  const csrf = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  const response = await fetch(address, {
    method: body ? "POST" : "GET",
    body: JSON.stringify(body),
    // With HX-Request, a signed-out user gets a refusal and not the login form.
    headers: { "Content-Type": "application/json", "HX-Request": "true", "X-CSRFToken": csrf },
    signal: AbortSignal.timeout(PATIENCE_MS),
    redirect: "error",
  }).catch(() => {
    throw new Failure("The server did not answer.");
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  throw new Failure(await cause(response), response.status);
}

async function cause(response) {
  if (response.headers.get("Content-Type")?.startsWith("text/plain")) return response.text();
  if (response.status === 403) return "You lack the permission, or must reload and sign in again.";
  if (response.status === 404) return "That is no longer there.";
  return `The server failed (${response.status}).`;
}

// crypto.randomUUID is missing on plain HTTP, as on a department's own network.
function newToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Outbox {
  // Everything since the page opened, oldest first. An entry gains `savedAt` or `refusal`, and a
  // saved undo its `outcome`.
  entries;
  // Why the oldest waiting entry did not get through, the last time that it was sent.
  trouble = "";
  #setup;
  #prefix;
  #onChange;
  #isSending = false;
  #timer;
  #delay = FIRST_RETRY_MS;

  constructor(setup, onChange) {
    this.#setup = setup;
    this.#onChange = onChange;
    // A key for each entry, so that two tabs never overwrite each other's.
    this.#prefix = `narrdb-review:${setup.digest}:${setup.user}:`;
    this.entries = Object.keys(localStorage)
      .filter((key) => key.startsWith(this.#prefix))
      .map((key) => JSON.parse(localStorage.getItem(key)))
      .sort((one, other) => one.made - other.made);
    addEventListener("online", () => this.send());
    addEventListener("beforeunload", (event) => {
      if (this.waiting.length || this.refused.length) event.preventDefault();
    });
  }

  get waiting() {
    return this.entries.filter((entry) => !entry.savedAt && !entry.refusal);
  }

  get refused() {
    return this.entries.filter((entry) => entry.refusal);
  }

  add(fields) {
    const made = Math.max(Date.now(), (this.entries.at(-1)?.made ?? 0) + 1);
    const entry = { ...fields, token: newToken(), made };
    this.entries.push(entry);
    this.#keep(entry);
    this.send();
    return entry;
  }

  discard(entry) {
    this.entries = this.entries.filter((other) => other !== entry);
    localStorage.removeItem(this.#prefix + entry.token);
    this.#onChange();
  }

  // One at a time and in order, so that an undo or a correction never overtakes its label.
  async send() {
    const [entry] = this.waiting;
    if (this.#isSending || !entry) return;
    clearTimeout(this.#timer);
    this.#isSending = true;
    this.trouble = await this.#deliver(entry);
    this.#isSending = false;
    if (this.trouble) this.#timer = setTimeout(() => this.send(), this.#delay);
    else this.send();
    this.#delay = this.trouble ? Math.min(this.#delay * 2, LONGEST_RETRY_MS) : FIRST_RETRY_MS;
    this.#onChange(entry);
  }

  async #deliver(entry) {
    const { token, undoes, answers, sampled } = entry;
    try {
      entry.outcome = await request(this.#setup.save, { user: this.#setup.user, token, undoes, answers, sampled });
      entry.savedAt = performance.now();
      localStorage.removeItem(this.#prefix + token);
    } catch (failure) {
      if (failure.status !== 400) return failure.message;
      // Sending it again would get the same answer, and hold up those behind it.
      entry.refusal = failure.message;
      this.#keep(entry);
    }
    return "";
  }

  #keep(entry) {
    try {
      localStorage.setItem(this.#prefix + entry.token, JSON.stringify(entry));
    } catch {
      // With the storage full the entry is still sent, and leaving the page still warns of it.
    }
  }
}
