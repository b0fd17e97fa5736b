// A player's scores and corrections, newest first. Where the board keeps every score, each can be edited or struck.

/** @import { Client, Settings } from "../../client.js" */
/** @import { Actor, KeptScore } from "./score-actions.js" */
import { element } from "../ui/dom.js";
import { actions, itemText, note, Outcome } from "../ui/form.js";
import { PagedList } from "./paged-list.js";
import { scoreButtons } from "./score-actions.js";
import { ScoreList } from "./score-list.js";

/**
 * @param {Client} admin
 * @param {Settings} settings
 * @param {string} player
 * @param {(message: string) => void} onChange
 */
export function historyParts(admin, settings, player, onChange) {
  const heading = element("h3", {}, "History");
  if (!settings.history) return [heading, note("This board keeps none. The console’s settings can turn it on.")];
  const keepsAll = settings.history === "all";
  const scores = new ScoreList(admin, settings, ["players", player, "history"]);
  const list = new PagedList("History", "Older scores", row);

  /** @param {KeptScore} entry */
  function row(entry) {
    const kind = scores.kindOf(entry);
    // Where every score is kept, the id may be one that the server chose, which means nothing to a reader.
    const id = !keepsAll && !entry.id?.startsWith("question:") && entry.id;
    const text = itemText(element("bdi", {}, kind ?? "Score"), ...scores.factsOf(entry), id);
    const item = element("li", { class: "kept" }, text, scores.valueElement(entry));
    if (!keepsAll) return item;
    const outcome = new Outcome();
    /** @type {Actor} */
    const actor = { admin, settings, run: (action) => outcome.run(action), onChange };
    item.append(actions(...scoreButtons(actor, entry, `${kind ?? "score"} ${scores.valueOf(entry)}`)), outcome.element);
    return item;
  }

  void list.show((after) => scores.read(after));
  const kept = keepsAll
    ? "every score, corrections included"
    : `each player’s last ${settings.history} scores, corrections included. They cannot be edited or struck`;
  return [heading, ...list.elements, note(`The board keeps ${kept}.`)];
}
