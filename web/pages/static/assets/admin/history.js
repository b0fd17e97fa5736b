// A player's scores and corrections, newest first.

/** @import { Client, Settings } from "../../client.js" */
/** @import { Table } from "../element.js" */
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
  const list = new PagedList("History", "Older scores", (entry) => historyRow(settings, entry));
  void list.show(async (after) => {
    const path = ["boards", settings.name, "players", player, "history"];
    const { history, next } = await admin.call("GET", path, { query: { after } });
    return { items: history, next };
  });
  const kept = settings.history === "all" ? "every score" : `each player’s last ${settings.history} scores`;
  return [heading, ...list.elements, note(`The board keeps ${kept}, corrections included.`)];
}

/**
 * @param {Settings} settings
 * @param {HistoryEntry} entry
 */
function historyRow(settings, { at, exactScore, event, id, status, corrects }) {
  const what = corrects ? `Corrected in ${describeTable(settings, corrects)}` : (event ?? "Score");
  const score = element("b", {}, status ?? (exactScore ? scoreFormatter(settings)(exactScore) : ""));
  // Where every score is kept, the id may be one that the server chose, which means nothing to a reader.
  return element("li", {}, itemText(what, formatInstant(Date.parse(at)), settings.history !== "all" && id), score);
}
