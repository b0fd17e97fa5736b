// A player's scores and corrections, newest first.

/** @import { Client, Settings } from "../../client.js" */
/** @import { Table } from "../element.js" */
/** @import { Question } from "../quiz/live.js" */
import { element } from "../ui/dom.js";
import { itemText, note } from "../ui/form.js";
import { formatInstant } from "../ui/format.js";
import { scoreFormatter } from "../ui/score.js";
import { PagedList } from "./paged-list.js";
import { describeTable } from "./table.js";

/** @typedef {{at: string, exactScore?: `${number}`, event?: string, id?: string, status?: string, corrects?: Table}} HistoryEntry */

/**
 * @param {Client} admin
 * @param {Settings} settings
 * @param {string} player
 */
export function historyParts(admin, settings, player) {
  const heading = element("h3", {}, "History");
  if (!settings.history) return [heading, note("This board keeps none. The console’s settings can turn it on.")];
  /** @type {Question[] | undefined} */
  let questions;
  const list = new PagedList("History", "Older scores", (entry) => historyRow(settings, entry, questions));
  void list.show(async (after) => {
    const path = ["boards", settings.name, "players", player, "history"];
    const { history, next } = await admin.call("GET", path, { query: { after } });
    if (history.some(questionOf)) {
      questions ??= (await admin.call("GET", ["boards", settings.name, "questions"])).questions;
    }
    return { items: history, next };
  });
  const kept = settings.history === "all" ? "every score" : `each player’s last ${settings.history} scores`;
  return [heading, ...list.elements, note(`The board keeps ${kept}, corrections included.`)];
}

/**
 * Returns the id of the quiz's question that gave a score, if one did.
 * @param {HistoryEntry} entry
 */
const questionOf = ({ id = "" }) => /^question:([\w-]+)/.exec(id)?.[1];

/**
 * @param {Settings} settings
 * @param {HistoryEntry} entry
 * @param {Question[]} [questions]
 */
function historyRow(settings, entry, questions = []) {
  const { at, exactScore, event, id, status, corrects } = entry;
  const what = corrects ? `Corrected in ${describeTable(settings, corrects)}` : (event ?? "Score");
  const score = element("b", {}, status ?? (exactScore ? scoreFormatter(settings)(exactScore) : ""));
  if (questionOf(entry)) {
    const index = questions.findIndex((question) => question.id === questionOf(entry));
    const name = index < 0 ? "A question that has been deleted" : `Question ${index + 1}: ${questions[index]?.prompt}`;
    return element("li", {}, itemText(element("bdi", {}, name), formatInstant(Date.parse(at))), score);
  }
  // Where every score is kept, the id may be one that the server chose, which means nothing to a reader.
  return element("li", {}, itemText(what, formatInstant(Date.parse(at)), settings.history !== "all" && id), score);
}
