// Shows what an import would do: the table that it gives, who is new, and what is left out.

/** @import { Settings } from "../../../client.js" */
/** @import { Person, Report, Skipped } from "./api.js" */
import { tiebreakFacts } from "../../admin/tiebreaks.js";
import { element } from "../../ui/dom.js";
import { actions, button, note } from "../../ui/form.js";
import {
  asSentence,
  displayName,
  formatCount,
  formatInteger,
  formatPlayers,
  formatRule,
  formatWindow,
} from "../../ui/format.js";
import { scoreFormatter } from "../../ui/score.js";

const and = (/** @type {string[]} */ texts) => new Intl.ListFormat("en-GB").format(texts);
const quoted = (/** @type {Person} */ person) => `“${displayName(person)}”`;

/**
 * @param {Settings} settings
 * @param {Report} report
 * @param {(map: string[]) => void} useMap Previews the file again, with other columns.
 */
export function previewParts(settings, report, useMap) {
  const { top, ignored } = report;
  return [
    element("h3", {}, "The table that it would give"),
    element("p", {}, describeCounts(report)),
    top.length > 0 ? topTable(settings, report) : note("Nobody would have a rank in the board’s current table."),
    ...doubts(settings, report),
    ...nearMatches(report, useMap),
    ...newPlayers(report),
    ...skippedParts(report.skipped),
    ignored.length > 0 ? note(`Columns that are not imported: ${ignored.join(", ")}.`) : "",
  ];
}

/**
 * Points out what would go in, but may not be meant.
 * @param {Settings} settings
 * @param {Report} report
 */
function doubts({ windows }, { file: { columns, backup }, message }) {
  const total = /line \d+ is labelled as a total[^;]*/.exec(message)?.[0];
  const ranks = /the file ranks line [^;]*/.exec(message)?.[0];
  const isUndated =
    !backup &&
    windows.some(({ every, last, decay }) => every || last || decay) &&
    columns.every(({ field }) => field !== "at");
  const dates = isUndated && columns.find(({ kind, field }) => kind === "date" && !field);
  return [
    total && asSentence(total),
    ranks && asSentence(ranks),
    dates &&
      `These scores would count for today. To count each on its own day, set “${dates.heading || `Column ${dates.position}`}” to Date.`,
  ].flatMap((text) => (text ? element("p", { class: "warning" }, text) : []));
}

/** @param {Report} report */
function describeCounts({ rows, applied, players, new_players, replaced }) {
  const news = new_players === players ? "all" : formatInteger(new_players);
  return [
    `${formatCount(rows, "score")} of ${formatPlayers(players)}${new_players ? `, ${news} new to the board` : ""}.`,
    applied < rows && `${formatInteger(rows - applied)} of them counted before, and will not count again.`,
    replaced && `They take the place of the earlier import’s ${formatCount(replaced.struck, "score")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * @param {Settings} settings
 * @param {Report} report
 */
function topTable(settings, { top }) {
  const formatScore = scoreFormatter(settings);
  const headings = ["Rank", "Player", "Score"].map((text) => element("th", { scope: "col" }, text));
  const rows = top.map((row) =>
    element(
      "tr",
      {},
      element("td", {}, formatInteger(row.rank)),
      element(
        "td",
        {},
        element("bdi", {}, displayName(row)),
        ...(row.new ? [" ", element("span", { class: "tag" }, "New")] : []),
        ...(row.similar ? [" ", element("mark", { class: "tag" }, `Like ${and(row.similar.map(quoted))}`)] : []),
        element("small", {}, tiebreakFacts(settings, row.tiebreak).join(" · ")),
      ),
      element("td", {}, formatScore(`${row.score}`)),
    ),
  );
  const [window = { name: "" }] = settings.windows;
  return element(
    "table",
    { class: "preview" },
    element("caption", {}, `${formatWindow(window)} · ${formatRule(settings)} · Top ${top.length}`),
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...rows),
  );
}

/**
 * A column called Player is read as exact ids, but often has names. Read as those, case and spacing do not count.
 * @param {Report} report
 * @param {(map: string[]) => void} useMap
 */
function nearMatches({ newcomers, file }, useMap) {
  const items = newcomers.flatMap((person) =>
    person.similar ? `Line ${person.line}: ${quoted(person)} is like ${and(person.similar.map(quoted))}.` : [],
  );
  if (items.length === 0) return [];
  if (file.backup || file.columns.some(({ field }) => field === "name")) {
    const advice = "These would be separate players. If they are the same, correct the file and choose it again.";
    return [warningList("Near matches", advice, items)];
  }
  const advice = "These would be separate players. If only capitals or spaces differ, you can join them.";
  const join = button("Join the same names", () => useMap(file.map.map((entry) => entry.replace(/^player:/, "name:"))));
  return [warningList("Near matches", advice, items), actions(join)];
}

/** @param {Report} report */
function newPlayers({ newcomers, new_players, top }) {
  if (new_players <= top.filter((row) => row.new).length) return [];
  const more = new_players - newcomers.length;
  const names = and([...newcomers.map(displayName), ...(more > 0 ? [`${formatInteger(more)} more`] : [])]);
  return [element("details", {}, element("summary", {}, formatCount(new_players, "new player")), note(names))];
}

/** @param {Skipped} skipped */
export function skippedParts({ count, examples }) {
  const items = examples.map(({ line, reason }) => `Line ${line}: ${reason}.`);
  if (count > items.length) items.push(`And ${formatInteger(count - items.length)} more.`);
  return count > 0 ? [warningList("Left out", `${formatCount(count, "row")} would not be imported.`, items)] : [];
}

/**
 * @param {string} title
 * @param {string} about
 * @param {string[]} items
 */
function warningList(title, about, items) {
  const list = element("ul", { "aria-label": title }, ...items.map((item) => element("li", {}, item)));
  return element("div", { class: "warning" }, element("p", {}, element("b", {}, `${title}. `), about), list);
}
