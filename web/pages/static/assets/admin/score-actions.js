// The buttons that edit, strike and restore a kept score.

/** @import { Client, Settings } from "../../client.js" */
/** @import { Table } from "../element.js" */
/** @import { ScoreValues } from "../ui/score-fields.js" */
import { askToConfirm, openDialog } from "../ui/dialog.js";
import { exactBody } from "../ui/exact-json.js";
import { actions, button, form, note, submit } from "../ui/form.js";
import { formatInstant } from "../ui/format.js";
import { scoreFields } from "../ui/score-fields.js";
import { gapBetween } from "../ui/score.js";
import { describeTable } from "./table.js";

/**
 * @typedef {ScoreValues & {player: string, id: string, at: string, name?: string, by?: string, key?: string,
 *   match?: string, import?: string, corrects?: Table, leaves?: string, struck?: boolean, edited?: boolean,
 *   hidden?: boolean}} KeptScore
 */

/**
 * @typedef {object} Actor
 * @property {Client} admin
 * @property {Settings} settings
 * @property {(action: () => Promise<unknown>) => unknown} run Runs an action, and shows any failure.
 * @property {(message: string, changed: KeptScore) => void} onChange
 */

/**
 * @param {Actor} actor
 * @param {KeptScore} entry For a match, any of its scores.
 * @param {string} label Tells this entry's buttons from those of others.
 */
export function scoreButtons({ admin, settings, run, onChange }, entry, label) {
  const { player, id, at, by, match, struck } = entry;
  const isScore = !match && !entry.corrects && !entry.leaves;
  const path = ["boards", settings.name, ...(match ? ["matches", match] : ["players", player, "scores", id])];
  const query = { own: !match && by === "token" ? true : undefined };

  async function strike() {
    const consequence = match
      ? "It stops counting for all its players. To bring it back, you would have to enter it again."
      : "It is taken back, and cannot be restored.";
    if (
      !isScore &&
      !(await askToConfirm(match ? "Strike the whole match?" : `Strike ${label}?`, consequence, "Strike"))
    )
      return;
    const reply = await admin.call("DELETE", path, { query });
    onChange(`Struck.${finalNote(settings, reply.results ?? [reply])}`, { ...entry, struck: true });
  }

  /**
   * @param {ScoreValues} values
   * @param {string} done
   * @param {HTMLDialogElement} [dialog] It closes before the list is redrawn, so that the list can take the focus.
   */
  async function put(values, done, dialog) {
    const reply = await admin.call("PUT", path, { query, body: exactBody(values) });
    dialog?.close();
    const score = values.event ? pointsOf(settings, values) : values.score;
    const cleared = { event: undefined, count: undefined, struck: false, edited: true };
    onChange(`${done}${finalNote(settings, [reply])}`, { ...entry, ...cleared, ...values, score });
  }

  function restore() {
    const { score, event, count, status, tiebreak, segments, details } = entry;
    // The server would give an event today's points, so it is sent only if those are what it had.
    const isSame = event && Number(gapBetween(pointsOf(settings, entry), `${score ?? 0}`)) === 0;
    const result = isSame && settings.events?.[event] !== undefined ? { event, count } : { score };
    return put({ ...result, status, tiebreak, segments, details }, "Restored.");
  }

  function edit() {
    const fields = scoreFields(settings, entry);
    /** @type {() => Promise<void>} */
    const save = () => put(fields.read(), "Saved.", dialog);
    const when = note(`It keeps its date, ${formatInstant(Date.parse(at))}.`);
    const dialog = openDialog(`Edit ${label}`, form(save, fields.element, when, actions(submit("Save"))));
    fields.focus();
  }

  const labelled = (/** @type {string} */ verb, /** @type {() => unknown} */ onClick) =>
    button(verb, onClick, { "aria-label": `${verb} ${label}` });
  if (struck) return isScore ? [labelled("Restore", () => run(restore))] : [];
  return [...(isScore ? [labelled("Edit", edit)] : []), labelled("Strike", () => run(strike))];
}

/**
 * Returns what an event is worth today.
 * @param {Settings} settings
 * @param {ScoreValues} values
 */
function pointsOf({ events }, { event = "", count = 1 }) {
  return (events?.[event] ?? 0) * count;
}

/**
 * @param {Settings} settings
 * @param {{final?: Table[]}[]} rows
 */
function finalNote(settings, rows) {
  const tables = [...new Set(rows.flatMap(({ final = [] }) => final.map((table) => describeTable(settings, table))))];
  if (tables.length === 0) return "";
  return ` ${tables.length > 1 ? "These are final, and were left as they are" : "This is final, and was left as it is"}: ${tables.join("; ")}.`;
}
