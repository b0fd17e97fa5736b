// The audit log of one board or of all, in plain words.

/** @import { Client } from "../../client.js" */
import { PagedList } from "../admin/paged-list.js";
import { element } from "../ui/dom.js";
import { itemText, note, panel } from "../ui/form.js";
import { formatInstant } from "../ui/format.js";

/**
 * @typedef {object} Entry
 * @property {string} at
 * @property {string | null} key
 * @property {string} action
 * @property {string | null} board
 * @property {string | null} player
 * @property {Record<string, string>} [details]
 * @property {boolean} [unconfirmed]
 */

const PAGE_SIZE = 50;

/** @type {Record<string, string>} A word in braces stands for the player, or for one of the details. */
const ACTIONS = {
  "board.put": "Saved the settings",
  "board.reset": "Reset the board",
  "board.delete": "Deleted the board",
  "window.delete": "Removed the window {window}",
  "period.finalize": "Made results final",
  "webhook.put": "Saved the webhook {webhook}",
  "webhook.delete": "Removed the webhook {webhook}",
  "player.change": "Changed {player}",
  "player.hide": "Hid {player}",
  "player.show": "Showed {player} again",
  "player.leave_segment": "Took {player} out of a segment",
  "player.erase": "Erased a player",
  "player.unblock": "Let an erased player score again",
  "prize.claim": "Claimed a prize for {player}",
  "score.correct": "Corrected the total of {player}",
  "score.edit": "Edited a score of {player}",
  "score.strike": "Struck a score of {player}",
  "match.strike": "Struck a match",
  "import.add": "Imported a file",
  "import.strike": "Struck an import",
  "question.put": "Saved a question",
  "question.delete": "Deleted a question",
  "question.open": "Opened a question",
  "question.close": "Closed a question",
  "question.regrade": "Changed a question’s right answer",
  "quiz.import": "Imported questions",
  "quiz.copy": "Copied questions in",
  "quiz.order": "Reordered the questions",
  "quiz.finish": "Finished the quiz",
  "key.create": "Made the key {name}",
  "key.withdraw": "Withdrew the key {name}",
  "key.rotate": "Replaced the secrets, and withdrew every key",
};

const BUILT_IN_KEYS = new Map([
  ["admin", "the admin key"],
  ["write", "the write key"],
]);

/**
 * @param {Client} admin
 * @param {string} [board] Without one, it lists every change.
 */
export async function auditPanels(admin, board) {
  const list = new PagedList("Changes", "Older changes", (entry) => row(entry, !board));
  const empty = Object.assign(note("Nothing has been changed."), { hidden: true });
  list.elements[0]?.classList.add("wrapping");
  list.onChange = ({ listed, failed }) => (empty.hidden = listed > 0 || Boolean(failed));
  await list.show(async (after) => {
    const { entries, next } = await admin.call("GET", ["audit"], { query: { board, after, limit: PAGE_SIZE } });
    return { items: entries, next };
  });
  const about = note("Who changed what in the last 90 days, newest first. Ordinary scores and votes are left out.");
  return [panel("Audit log", about, empty, ...list.elements)];
}

/**
 * @param {Entry} entry
 * @param {boolean} namesBoard
 */
function row({ at, key, action, board, player, details = {}, unconfirmed }, namesBoard) {
  const words = (ACTIONS[action] ?? action).split(/\{(\w+)\}/).map((part, i) => {
    if (i % 2 === 0) return part;
    const value = part === "player" ? player : details[part];
    return value ? element("bdi", {}, value) : "an erased player";
  });
  const text = itemText(
    element("span", {}, ...words),
    unconfirmed && "It failed, and may not have been done",
    namesBoard && board,
    details.filename,
    details.mode === "replace" && "Replaced the standings",
    `By ${key === null ? "the player" : (BUILT_IN_KEYS.get(key) ?? key)}`,
    formatInstant(Date.parse(at)),
  );
  return element("li", {}, text);
}
