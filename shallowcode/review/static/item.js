// The screen for a sentence or a whole note: the text on the left, and what to decide on the right.

import { h, when } from "./dom.js";
import { colour, underlined } from "./words.js";

const MOST_QUOTES = 4;
const LONG_SENTENCE = 150;
const SUBJECTS = { family: "family", other: "someone else" };
const STATES = { reviewed: "Reviewed", disputed: "Reviewers disagree" };

// `on` holds what a click does: open(item), select(entry), toggle(entry) and mark(token).
export function drawItem(draft, marking, actions, on) {
  return h("div.panes", null, drawNote(draft, on), drawWork(draft, marking, actions, on));
}

// A mention may begin before its sentence, as in a list's lead-in.
function drawEvidence({ item, words, entries, selected }) {
  const starts = entries.flatMap(({ evidence }) => evidence.map((spans) => spans[0][0]));
  return underlined(words, Math.min(item.start, ...starts), item.end, entries, selected);
}

function drawNote(draft, on) {
  const { kind, note } = draft.item;
  const meta = Object.entries(note.meta)
    .filter(([, value]) => value !== null && value !== "")
    .map(([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`);
  const text =
    kind === "note"
      ? h("div.text.evidence", { id: "evidence" }, drawEvidence(draft))
      : h("div.text", { id: "context" }, context(draft, on));
  const head = [h("h2", null, note.name), meta.length > 0 && h("p.quiet", null, meta.join(" · "))];
  return h("section.note", { "aria-label": "Note" }, head, text);
}

function drawWork(draft, marking, actions, on) {
  const { item, entries } = draft;
  const whole = item.kind === "note";
  const kept = entries.filter((entry) => entry.on).length;
  const length = item.end - item.start > LONG_SENTENCE ? "long" : "";
  const rows = entries.map((entry, at) => drawEntry(draft, entry, at, on));
  return h(
    "section.work",
    { "aria-label": "Codes" },
    h(
      "h3",
      null,
      whole ? "The whole note" : `Sentence ${item.place} of ${item.note.sentences}`,
      item.note.read_as && ` · ${item.note.read_as}`,
      kept > 1 && ` · ${kept} codes`,
      STATES[item.state] && h(`span.tag.${item.state}`, null, STATES[item.state]),
      draft.edited && h("span.tag.edited", null, "Edited, not saved"),
    ),
    !whole && h(`div.sentence.evidence.${length}`, { id: "evidence" }, marking?.draw(on.mark) ?? drawEvidence(draft)),
    rows.length > 0 && h("ol.entries", null, rows),
    !rows.length && h("p.empty", null, "No code is suggested. Add one that is missing, or confirm that there is none."),
    h("div.actions", null, actions),
    item.history.length > 0 && h("ul.history.quiet", null, item.history.map(drawDecision)),
  );
}

function context({ item, words }, on) {
  let done = words.start;
  const parts = item.sentences.map(({ id, start, end, state }) => {
    const before = words.slice(done, start);
    done = end;
    const look = id === item.id ? "current" : state;
    return [before, h(`span.other.${look}`, { onclick: () => on.open(id) }, words.slice(start, end))];
  });
  return [item.text_start > 0 && "… ", parts, words.slice(done, words.end), words.end < item.note.length && " …"];
}

export const qualifiers = ({ status, subject, historical }) =>
  [status !== "present" && status, SUBJECTS[subject], historical && "past"].filter(Boolean);

function drawEntry({ item, words, selected }, entry, at, on) {
  const original = item.entries[at];
  const rejected = !entry.on && (!original || original.on);
  const quotes = [...new Set(entry.evidence.map((spans) => words.quote(spans)))];
  const toggle = (event) => {
    event.stopPropagation();
    on.toggle(at);
  };
  return h(
    `li.entry.${colour(at)}.${entry.on ? "on" : rejected ? "rejected" : "offered"}`,
    { "aria-current": at === selected, onclick: () => on.select(at) },
    h("span.badge", null, at + 1),
    h("b.code", null, entry.code),
    h(
      "div.about",
      null,
      h("span.name", null, entry.name),
      entry.on && entry.sequence === 1 && h("span.tag", null, "listed first"),
      qualifiers(entry).map((tag) => h("span.tag.status", null, tag)),
      h(
        "p.quiet",
        null,
        quotes.slice(0, MOST_QUOTES).map((quote) => h("q", null, quote)),
        quotes.length > MOST_QUOTES && `and ${quotes.length - MOST_QUOTES} more`,
        original && original.code !== entry.code && h("span.tag", null, `was ${original.code}`),
        entry.marked && item.kind === "sentence" && h("span.tag", null, "marked"),
      ),
      entry.flags.map((flag) => h("p.flag", null, flag)),
    ),
    h(
      "span.score",
      null,
      entry.score !== null && [h("meter", { value: entry.score, "aria-label": "Score" }), entry.score.toFixed(2)],
    ),
    h(
      "span.switch",
      { role: "checkbox", "aria-checked": entry.on, onclick: toggle },
      entry.on ? "✓ keep" : rejected ? "✕ reject" : "+ maybe",
    ),
  );
}

function drawDecision({ reviewer, made_at, undone_at, settles, skipped }) {
  const what = skipped ? "skipped" : settles ? "settled" : "reviewed";
  return h("li", null, `${reviewer} ${what} this, ${when(made_at)}${undone_at ? ", and undid that" : ""}`);
}
