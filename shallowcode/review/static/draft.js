// An item's entries while they are edited, before they are saved.

import { Words } from "./words.js";

const STATUSES = ["present", "absent", "possible", "hypothetical", "planned"];
const SUBJECTS = ["patient", "family", "other"];
const FRESH = {
  score: null,
  status: "present",
  subject: "patient",
  historical: false,
  evidence: [],
  marked: false,
  flags: [],
  sources: [],
};

export class Draft {
  constructor(item) {
    this.item = item;
    this.words = new Words(item.text, item.text_start);
    this.entries = item.entries;
    this.selected = 0;
    this.earlier = [];
  }

  get entry() {
    return this.entries[this.selected];
  }

  get edited() {
    return this.earlier.length > 0;
  }

  select(at) {
    if (at >= 0 && at < this.entries.length) this.selected = at;
  }

  #put(at, entry) {
    this.earlier.push([this.entries, this.selected]);
    this.entries = this.entries.toSpliced(at, 1, entry);
    this.selected = at;
  }

  #change(change) {
    if (this.entry) this.#put(this.selected, { ...this.entry, on: true, ...change(this.entry) });
  }

  undo() {
    [this.entries, this.selected] = this.earlier.pop();
  }

  toggle(at = this.selected) {
    this.select(at);
    this.#change(({ on }) => ({ on: !on }));
  }

  cycleStatus() {
    this.#change(({ status }) => ({ status: STATUSES[(STATUSES.indexOf(status) + 1) % STATUSES.length] }));
  }

  cycleSubject() {
    this.#change(({ subject }) => ({ subject: SUBJECTS[(SUBJECTS.indexOf(subject) + 1) % SUBJECTS.length] }));
  }

  togglePast() {
    this.#change(({ historical }) => ({ historical: !historical }));
  }

  mark(spans) {
    this.#change(() => ({ evidence: spans.length ? [spans] : [], marked: spans.length > 0 }));
  }

  // Swapping says that these words mean the other code, which marks them.
  swap({ code, system, name }) {
    this.#change(({ evidence }) => ({ code, system, name, score: null, flags: [], marked: evidence.length > 0 }));
  }

  // A code that was only offered is switched on. One that is on may come again, with another status.
  add({ code, system, name }) {
    const at = this.entries.findIndex((entry) => !entry.on && entry.code === code && entry.system === system);
    if (at < 0) this.#put(this.entries.length, { ...FRESH, code, system, name, on: true });
    else this.#put(at, { ...this.entries[at], on: true });
  }
}
