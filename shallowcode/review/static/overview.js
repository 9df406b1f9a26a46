// The views of the whole project: progress with retraining, an empty queue, and disagreements.

import { h, number, percent, table, when } from "./dom.js";
import { qualifiers } from "./item.js";

const figure = (value, label) => h("div.figure", null, h("b", null, value), h("span.quiet", null, label));
const card = (title, ...content) => h("section.card", null, h("h3", null, title), content);
const none = (message) => h("p.quiet", null, message);
const total = (counts) => counts.open + counts.reviewed + counts.disputed;
const tableOr = (message, headers, rows) => (rows.length ? table(headers, rows) : none(message));
const done = (counts) => `${number(total(counts) - counts.open)} of ${number(total(counts))}`;
const pace = (reviewer) => (reviewer?.per_hour ? number(reviewer.per_hour) : "–");

export function drawProgress(figures, training, reviewer, retrainButton, onCode) {
  const { sentences, notes, suggested, accepted, reviewers, corrected, agreement } = figures;
  const totals = [
    figure(done(sentences), "sentences done"),
    figure(done(notes), "notes confirmed"),
    figure(pace(reviewers.find(({ name }) => name === reviewer)), "sentences an hour, your pace"),
    figure(percent(accepted / suggested), `of ${number(suggested)} suggestions accepted`),
  ];
  const cards = [
    card("Retraining", h("div", { id: "training" }, drawTraining(training, retrainButton))),
    card("Reviewers", drawReviewers(reviewers)),
    card("Agreement", drawAgreement(agreement)),
  ];
  const corrections = card("Most corrected codes", drawCorrected(corrected, onCode));
  return h("div.overview", null, h("div.figures", null, totals), corrections, h("div", null, cards));
}

function drawCorrected(corrected, onCode) {
  const title = "Review the sentences with this code";
  const link = (code) => h("button.link", { onclick: () => onCode(code), title }, code);
  const rows = corrected.map((row) => [link(row.code), row.name, row.rejected, row.changed, row.added]);
  return tableOr("No corrections yet.", ["Code", "Name", "Rejected", "Changed", "Added"], rows);
}

function drawReviewers(reviewers) {
  const rows = reviewers.map((reviewer) => [reviewer.name, number(reviewer.sentences), pace(reviewer)]);
  return tableOr("No reviews yet.", ["Name", "Sentences", "An hour"], rows);
}

function drawAgreement(pairs) {
  const rows = pairs.map(({ reviewers, sentences, equal, f1 }) => [
    reviewers.join(" and "),
    number(sentences),
    percent(equal / sentences),
    percent(f1),
  ]);
  const message = "No sentence has two reviews. The order “Second opinion” gives you those that others reviewed.";
  return tableOr(message, ["Reviewers", "Both reviewed", "Same labels", "F1"], rows);
}

export function drawTraining({ state, message, reports }, retrainButton) {
  const rows = reports.flatMap(({ made_at, before, after, adopted, learned_notes }) => {
    const levels = Object.keys(after).map((level) => [
      `${after[level].gold} in ${level}`,
      percent(before[level].f1),
      percent(after[level].f1),
    ]);
    return (levels.length ? levels : [["none yet", "–", "–"]]).map((cells) => [
      when(made_at),
      learned_notes,
      ...cells,
      adopted ? "in use" : "not used",
    ]);
  });
  return [
    state === "running" ? h("p.running", null, h("progress"), message) : h("p", null, retrainButton),
    state === "failed" && h("p.failed", null, `Retraining failed: ${message}`),
    rows.length > 0 && table(["When", "Notes", "Held-back codes", "F1 before", "F1 after", "Result"], rows),
    none("You can review meanwhile. Every fifth note is held back, and a model that scores lower there is not used."),
  ];
}

export function drawEmpty({ open, disputed }) {
  const disagreements = disputed > 0 && `Disagreements to settle: ${number(disputed)}.`;
  return h(
    "div.done",
    null,
    h("h2", null, "Nothing is left in this order"),
    h("p", null, open ? `Sentences still open: ${number(open)}.` : "No sentence is open.", " ", disagreements),
    none("Choose another order with O, confirm whole notes with V, or retrain under Progress."),
  );
}

export function drawDisputes(disputes, selected, onOpen) {
  const row = ({ item, kind, text, opinions }, at) =>
    h(
      "li",
      { "aria-current": at === selected, onclick: () => onOpen(item) },
      h("p", null, text, kind === "note" && h("span.tag", null, "whole note")),
      drawDifferences(opinions),
    );
  const list = disputes.length ? h("ul.disputes", null, disputes.map(row)) : none("There are none.");
  return h("div.overview.single", null, card("Disagreements to settle", list));
}

// The labels that all gave are left out.
function drawDifferences(opinions) {
  const label = (entry) => [entry.code, ...qualifiers(entry)].join(" ");
  const all = Object.values(opinions).map((entries) => entries.map(label));
  return Object.keys(opinions).map((name, at) => {
    const differing = all[at].filter((given) => !all.every((labels) => labels.includes(given)));
    return h(
      "p.quiet",
      null,
      h("b", null, name),
      ": ",
      differing.join(", ") || (all[at].length ? "nothing more" : "nothing"),
    );
  });
}
