// Runs commands one at a time, and draws the page after each.

import { chooseReviewer, commands, keyName, useOrder } from "./commands.js";
import { isOpen } from "./dialogs.js";
import { byId, fill, keyButton, number } from "./dom.js";
import { drawItem } from "./item.js";
import { drawDisputes, drawEmpty, drawProgress, drawTraining } from "./overview.js";
import { get, tell, warn } from "./server.js";
import { hasUnsaved, openItem, openNext, session } from "./session.js";

const POLL_MS = 1000;
const SCROLLING = ["main", ".note", ".work", ".sentence", ".entries"];

let busy = false;
let drawn = {};

// A key that comes while the page waits is dropped, as it would act on what the reviewer has not seen.
async function run(step) {
  if (busy) return;
  byId("main").ariaBusy = busy = true;
  warn("");
  try {
    await step();
  } catch (error) {
    warn(`That did not work: ${error.message}`);
  }
  byId("main").ariaBusy = busy = false;
  if (session.counts) draw();
}

function buttons(place) {
  return commands()
    .filter((command) => command.place === place)
    .map((command) => {
      const classes = command.primary ? ".primary" : command.current ? ".current" : "";
      return keyButton(keyName(command.keys[0]), command.label, () => run(command.run), classes);
    });
}

function content() {
  const { view, draft, marking, overview } = session;
  if (view === "disputes")
    return drawDisputes(overview.disputes, overview.selected, (item) => run(() => openItem(item, true)));
  if (view === "progress") {
    return drawProgress(overview.figures, overview.training, session.reviewer, buttons("action"), (code) =>
      run(() => useOrder("code", code)),
    );
  }
  if (!draft) return drawEmpty(session.counts);
  const unlessMarking = (step) => (at) => marking || run(() => step(at));
  return drawItem(draft, marking, buttons("action"), {
    open: unlessMarking(openItem),
    select: unlessMarking((at) => draft.select(at)),
    toggle: unlessMarking((at) => draft.toggle(at)),
    mark: (at) => run(() => marking.toggle(at)),
  });
}

function draw() {
  const { open, reviewed, disputed } = session.counts;
  Object.assign(byId("meter"), { max: open + reviewed + disputed || 1, value: reviewed + disputed });
  byId("count").textContent = `${number(reviewed + disputed)} / ${number(open + reviewed + disputed)}`;
  byId("tabs").inert = byId("choices").inert = Boolean(session.marking);
  if (!session.marking) {
    fill(byId("tabs"), buttons("tab"));
    fill(byId("choices"), buttons("choice"));
  }
  fill(byId("keys"), buttons("footer"));

  if (session.draft?.edited && byId("saved").className === "good") tell(""); // That was about the one before.

  drawMain();
}

// What was scrolled stays so, until another item, code or word is chosen.
function drawMain() {
  const { view, draft, marking, overview } = session;
  const now = {
    item: `${view} ${draft?.item.id}`,
    chosen: `${draft?.selected} ${marking?.cursor} ${overview?.selected}`,
  };
  const isSame = now.item === drawn.item;
  const scrolled = SCROLLING.map((selector) => document.querySelector(selector)?.scrollTop ?? 0);
  fill(byId("main"), content());
  SCROLLING.forEach((selector, at) => document.querySelector(selector)?.scrollTo(0, isSame ? scrolled[at] : 0));
  const reveal = (selector, block) => document.querySelector(selector)?.scrollIntoView({ block });
  if (!isSame || now.chosen !== drawn.chosen) {
    reveal(".note .current, .note .lit", isSame ? "nearest" : "center");
    reveal(".sentence .lit, .sentence .cursor", "nearest");
    reveal("main [aria-current=true]", "nearest");
  }
  drawn = now;
}

async function followRetraining() {
  const { overview } = session;
  if (session.view !== "progress" || overview.training.state !== "running") return;
  try {
    overview.training = await get("retraining");
    if (overview === session.overview && byId("training"))
      fill(byId("training"), drawTraining(overview.training, buttons("action")));
  } catch (error) {
    warn(`Retraining cannot be followed: ${error.message}`);
  }
}

document.addEventListener("keydown", (event) => {
  const isShortcut = event.metaKey || event.ctrlKey !== event.altKey; // AltGr is both.
  if (event.defaultPrevented || isOpen() || !session.counts || isShortcut) return;
  if (event.target.matches("button") && ["Enter", " "].includes(event.key)) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : (event.shiftKey ? "Shift+" : "") + event.key;
  const found = commands().find(({ keys }) => keys.includes(key));
  if (!found) return;
  event.preventDefault();
  if (!(event.repeat && found.once)) run(() => found.run(key));
});

addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
setInterval(followRetraining, POLL_MS);

run(async () => {
  const { name } = await get("project");
  byId("project").textContent = name;
  document.title = `${name} · shallowcode`;
  while (!session.reviewer) await chooseReviewer();
  await openNext();
});
