// The host's results: a grid of players by questions, each question's split, and their export. Styles are in results.css.

/** @import { Client, Settings } from "../../client.js" */
/** @import { Answer, Question } from "./live.js" */
/** @import { Member } from "./lobby.js" */
import { Outage } from "../../client.js";
import { noTimeout } from "../admin/boards.js";
import { saveFile } from "../admin/download.js";
import { element } from "../ui/dom.js";
import { actions, button, note, Outcome, panel } from "../ui/form.js";
import { displayName, formatFacts, formatInteger, formatPlayers } from "../ui/format.js";
import { formatMilliseconds, scoreFormatter } from "../ui/score.js";
import { callBoard } from "./host-api.js";
import { board } from "./live.js";
import { letterOf } from "./question.js";
import { markOf } from "./summary.js";

/** @typedef {Member & {points: number, answers: Answer[]}} GridRow */

/** A browser draws this many cells without a pause. The export has every player. */
const MAX_CELLS = 20_000;

const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const formatShare = new Intl.NumberFormat(undefined, { style: "percent" }).format;

/**
 * @param {Client} admin
 * @param {Settings} settings
 */
export function resultsPanels(admin, settings) {
  const [loading, saving] = [new Outcome(), new Outcome()];
  const grid = element("div", { class: "stack" }, note("Loading…"));
  const splits = element("ol", { class: "splits", "aria-label": "Each question" });
  const splitPanel = panel("Each question", splits);

  async function load() {
    const { questions, rows, complete } = await readGrid(admin);
    const partial = note(`This shows ${formatPlayers(rows.length)}. The download has everyone.`);
    grid.replaceChildren(
      rows.length > 0 ? gridTable(questions, rows, settings) : note("Nobody has joined or answered yet."),
      complete ? "" : partial,
    );
    splits.replaceChildren(...questions.map(split));
    splitPanel.hidden = questions.length === 0;
  }

  /** @param {string} format */
  async function download(format) {
    saving.show("Preparing the file…");
    const response = await admin.request("GET", ["boards", board, "quiz", "export"], { query: { format }, ...noTimeout() });
    const cutOff = (/** @type {unknown} */ cause) => Promise.reject(new Outage("The download was cut off.", { cause }));
    saveFile(await response.blob().catch(cutOff), `${board}-results.${format}`);
    return "Downloaded.";
  }

  const controls = actions(
    button("Download for Excel", () => saving.run(() => download("xlsx")), { class: "primary" }),
    button("Download CSV", () => saving.run(() => download("csv"))),
    button("Refresh", () => loading.run(load)),
  );
  splitPanel.hidden = true;
  void loading.run(load);
  const warning = note("This section shows the right answers, and who chose what.");
  return [panel("Results", warning, controls, saving.element, loading.element, grid), splitPanel];
}

/** @param {Client} admin */
async function readGrid(admin) {
  /** @type {Map<string, GridRow>} */
  const rows = new Map();
  /** @type {Question[]} */
  let questions = [];
  /** @type {string | undefined} */
  let after;
  do {
    const page = await callBoard(admin, "GET", ["quiz", "results"], { query: { after, limit: 500 }, ...noTimeout() });
    for (const row of page.players) rows.set(row.player, row);
    questions = page.questions ?? questions;
    after = page.next;
  } while (after && rows.size * (questions.length + 3) < MAX_CELLS);
  return { questions, rows: [...rows.values()].sort((a, b) => byName(displayName(a), displayName(b))), complete: !after };
}

/**
 * @param {Question[]} questions
 * @param {GridRow[]} rows
 * @param {Settings} settings
 */
function gridTable(questions, rows, settings) {
  const formatScore = scoreFormatter({ format: settings.format });
  const headings = [
    ...["Player", "Points", "Right"].map((text) => element("th", { scope: "col" }, text)),
    ...questions.map(({ prompt }, index) => element("th", { scope: "col", title: prompt }, `Q${index + 1}`)),
  ];
  const body = rows.map((row) => {
    const answers = new Map(row.answers.map((answer) => [answer.question, answer]));
    const name = [element("bdi", {}, displayName(row)), row.hidden ? element("small", {}, "Hidden") : ""];
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, ...name),
      element("td", {}, formatScore(row.points)),
      element("td", {}, formatInteger(row.answers.filter(({ correct }) => correct).length)),
      ...questions.map((question) => cell(question, answers.get(question.id))),
    );
  });
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...headings)), element("tbody", {}, ...body));
  return element("div", { class: "grid", role: "region", "aria-label": "Players by questions", tabindex: "0" }, table);
}

/**
 * @param {Question} question
 * @param {Answer | undefined} answer
 */
function cell({ choices }, answer) {
  if (!answer) return element("td", {}, element("span", { role: "img", "aria-label": "Not done" }, "–"));
  const { choice, correct, milliseconds } = answer;
  const time = element("small", {}, formatMilliseconds(milliseconds, 1));
  return element("td", { title: choices[choice] ?? "" }, markOf(correct), ` ${letterOf(choice)}`, time);
}

/**
 * @param {Question} question
 * @param {number} index
 */
function split({ prompt, choices, answer, answers = [answer ?? -1], answered = 0, counts = [], state }, index) {
  const right = answers.reduce((sum, choice) => sum + (counts[choice] ?? 0), 0);
  const facts = formatFacts(
    state === "hidden" ? "Not asked yet" : `${formatInteger(answered)} answered`,
    answered && `${formatShare(right / answered)} right`,
  );
  const bars = choices.map((text, choice) => {
    const count = counts[choice] ?? 0;
    const label = element("span", { class: "grow" }, `${letterOf(choice)} `, element("bdi", {}, text));
    const mark = answers.includes(choice) ? markOf(true) : "";
    const bar = element("li", {}, label, mark, element("b", {}, formatInteger(count)));
    bar.style.setProperty("--share", `${answered && count / answered}`);
    return bar;
  });
  const heading = element("h3", {}, `Q${index + 1} `, element("bdi", {}, prompt));
  // The answer to a question that is still to come stays off the screen.
  return element("li", {}, heading, note(facts), answered ? element("ul", {}, ...bars) : "");
}
