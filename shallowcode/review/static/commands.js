// Every key, by what is on the screen. Buttons and the help are drawn from the same lists.
// A command is { keys, label, run }, with the `place` of its button: "tab", "choice", "action", "footer" or none.

import { findAlternative, findCode, showNotes } from "./codes.js";
import { ask, pick, read } from "./dialogs.js";
import { byId, h, table } from "./dom.js";
import { Marking } from "./marking.js";
import { get, post } from "./server.js";
import {
  openDisputes,
  openItem,
  openNext,
  openProgress,
  ORDERS,
  putDraftAside,
  save,
  session,
  undo,
} from "./session.js";

const SIGNS = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc", " ": "Space" };

const command = (place, keys, label, run, more) => ({ place, keys, label, run, ...more });

export const keyName = (key) => key.replace(/[^+]+$/, (last) => SIGNS[last] ?? last);

export function commands() {
  if (session.marking) return markingCommands(session.marking);
  const ofView = { item: itemCommands, progress: progressCommands, disputes: disputeCommands }[session.view]();
  return [...ofView, ...generalCommands()];
}

function itemCommands() {
  const { draft } = session;
  if (!draft) return [];
  const { item, entry } = draft;
  const sentence = item.kind === "sentence";
  const swap = async () => {
    const choice = entry && (await findAlternative(item, entry));
    if (choice) draft.swap(choice);
  };
  const add = async () => {
    const choice = await findCode("Add a code");
    if (choice) draft.add(choice);
  };
  const skip = () => (item.settling ? openNext("disputed", item.id) : save(null));
  const acceptEverywhere = () => save(draft.entries, true);
  const neighbour = (step) => () => {
    const other = item.sentences[item.sentences.findIndex(({ id }) => id === item.id) + step];
    return other && openItem(other.id);
  };
  const anyOn = draft.entries.some(({ on }) => on);
  const accept = item.settling
    ? "Settle"
    : !sentence
      ? "Confirm the note"
      : anyOn
        ? "Accept the sentence"
        : "Confirm: no code";
  return [
    command("action", ["Enter"], accept, () => save(draft.entries), { primary: true, once: true }),
    item.identical > 0 &&
      command("action", ["Shift+Enter"], `Also for ${item.identical} identical`, acceptEverywhere, { once: true }),
    command("action", ["n"], "Nothing here", () => save([]), { once: true }),
    command("action", ["ArrowRight"], "Skip", skip, { once: true }),
    command("footer", ["ArrowDown", "j"], "Next code", () => draft.select(draft.selected + 1)),
    command("", ["ArrowUp", "k"], "Previous code", () => draft.select(draft.selected - 1)),
    command("", [..."123456789"], "Go to that code", (key) => draft.select(key - 1), { shown: "1–9" }),
    command("footer", ["x", " "], "Reject or keep", () => draft.toggle()),
    command("footer", ["s"], "Swap", swap),
    command("footer", ["a", "/"], "Add", add),
    sentence && command("footer", ["t"], "Status", () => draft.cycleStatus()),
    sentence && command("footer", ["f"], "Whose", () => draft.cycleSubject()),
    sentence && command("footer", ["h"], "Past", () => draft.togglePast()),
    sentence && command("footer", ["m"], "Mark words", () => (session.marking = entry ? new Marking(draft) : null)),
    command("footer", ["i"], "Code’s notes", () => entry && showNotes(entry)),
    sentence && command("", ["["], "Sentence before, in this note", neighbour(-1)),
    sentence && command("", ["]"], "Sentence after, in this note", neighbour(1)),
  ].filter(Boolean);
}

function markingCommands(marking) {
  const leave = () => (session.marking = null);
  const use = () => {
    session.draft.mark(marking.spans);
    leave();
  };
  return [
    command("action", ["Enter"], "Use these words", use, { primary: true, once: true }),
    command("action", ["Escape", "m"], "Cancel", leave),
    command("footer", ["ArrowLeft"], "Word before", () => marking.move(-1)),
    command("footer", ["ArrowRight"], "Word after", () => marking.move(1)),
    command("footer", [" ", "x"], "Mark or unmark", () => marking.toggle()),
    command("", ["Shift+ArrowLeft"], "Mark leftwards", () => marking.move(-1, true)),
    command("footer", ["Shift+ArrowRight"], "Mark onwards", () => marking.move(1, true)),
    command("footer", ["c", "Backspace"], "Clear", () => marking.clear()),
  ];
}

function progressCommands() {
  const retrain = async () => (session.overview.training = await post("retraining"));
  return [command("action", ["r"], "Retrain on the reviews", retrain, { primary: true, once: true })];
}

function disputeCommands() {
  const { overview } = session;
  const move = (step) => () =>
    (overview.selected = Math.max(0, Math.min(overview.disputes.length - 1, overview.selected + step)));
  const chosen = overview.disputes[overview.selected];
  return [
    command("footer", ["ArrowDown", "j"], "Next", move(1)),
    command("footer", ["ArrowUp", "k"], "Previous", move(-1)),
    command("footer", ["Enter"], "Open", () => chosen && openItem(chosen.item, true), { once: true }),
  ];
}

function generalCommands() {
  const { view, draft, lastSentence } = session;
  const here = view !== "item" ? view : draft?.item.settling ? "disputes" : (draft?.item.kind ?? "sentence");
  const sentences = () => (draft && lastSentence ? openItem(lastSentence) : openNext());
  const note = () => (here === "note" ? sentences() : draft ? openItem(draft.item.note.item) : openNext("whole"));
  return [
    command("tab", ["Escape"], "Sentence", () => here !== "sentence" && sentences(), { current: here === "sentence" }),
    command("tab", ["v"], "Note", note, { current: here === "note" }),
    command("tab", ["d"], "Disagreements", openDisputes, { current: here === "disputes" }),
    command("tab", ["p"], "Progress", openProgress, { current: here === "progress" }),
    command("choice", ["o"], ORDERS[session.order].name, chooseOrder, { help: "Order of the queue" }),
    command("choice", ["w"], session.reviewer, async () => (await chooseReviewer()) && openNext(), {
      help: "Who is reviewing",
    }),
    command("", ["PageUp", "PageDown"], "Scroll the note or the view", scroll),
    command("footer", ["u"], "Undo", undo, { once: true }),
    command("footer", ["?"], "All keys", showKeys),
  ];
}

function scroll(key) {
  const pane = document.querySelector(".note") ?? byId("main");
  pane.scrollBy(0, (key === "PageUp" ? -0.8 : 0.8) * pane.clientHeight);
}

export function useOrder(order, code = "") {
  localStorage.setItem("order", order);
  Object.assign(session, { order, code });
  return openNext();
}

async function chooseOrder() {
  const matching = (query) =>
    Object.keys(ORDERS).filter((key) => ORDERS[key].name.toLowerCase().includes(query.toLowerCase()));
  const show = (key) => [h("b", null, ORDERS[key].name), h("span.quiet", null, ORDERS[key].hint)];
  const order = await pick("Order of the queue", "Choose one", matching, show);
  if (!order) return;
  const start = order === "code" ? await findCode("Start at which code? Esc starts at the first") : null;
  await useOrder(order, start?.code);
}

export async function chooseReviewer() {
  const { reviewers } = await get("project");
  const hint = "Each decision is kept with this name. Press Enter to go on.";
  const name = await ask("Who is reviewing?", hint, session.reviewer ?? "", reviewers);
  if (!name) return false;
  putDraftAside();
  session.reviewer = reviewers.find((known) => known.toLowerCase() === name.toLowerCase()) ?? name;
  localStorage.setItem("reviewer", session.reviewer);
  return true;
}

function showKeys() {
  const keys = ({ shown, keys }) => (shown ? [shown] : keys.map(keyName)).map((key) => h("kbd", null, key));
  return read(
    "Keys",
    table(
      ["Key", "Does"],
      commands().map((command) => [keys(command), command.help ?? command.label]),
    ),
    "?",
  );
}
