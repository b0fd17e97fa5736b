// The dialog in which a moderator renames, corrects, hides or erases a player, and reads their history.

/** @import { Client, Settings } from "../../client.js" */
/** @import { WindowSpec } from "../client/types.js" */
/** @import { Table } from "../element.js" */
/** @import { PlayerResult } from "./search.js" */
import { askToConfirm, openDialog } from "../ui/dialog.js";
import { element } from "../ui/dom.js";
import { actions, button, field, form, input, itemText, note, Outcome } from "../ui/form.js";
import { displayName, formatFacts, formatInstant, formatPeriod, formatWindow, windowOf } from "../ui/format.js";
import { scoreFormatter } from "../ui/score.js";
import { noTimeout } from "./boards.js";
import { parseScore, scoreText } from "./score-text.js";

/** @typedef {{at: string, exactScore: `${number}`, event?: string, id?: string, corrects?: Table}} HistoryEntry */

/**
 * @param {Client} admin
 * @param {Settings} settings
 * @param {Table} table
 * @param {PlayerResult} found
 * @param {(message: string) => void} onChange
 */
export function managePlayer(admin, settings, table, found, onChange) {
  const { player, hidden } = found;
  const path = ["boards", settings.name, "players", player];
  const label = displayName(found);
  const where = describeTable(settings, table);
  const window = windowOf({ settings, table });
  const name = input(found.name, { maxlength: "100" });
  const score = input(scoreText(found.exactScore, settings), { required: "" });
  const outcome = new Outcome();

  /** @param {string} message */
  function finish(message) {
    dialog.close();
    onChange(message);
  }

  async function rename() {
    await admin.call("PATCH", path, { body: { name: name.value.trim() } });
    finish("Renamed.");
  }

  async function releaseName() {
    await admin.call("PATCH", path, { body: { name: null } });
    finish("Name released.");
  }

  async function correct() {
    const digits = parseScore(score.value, settings.format);
    // The question leaves the decimals as typed, because the server decides whether to round or refuse extra ones.
    const question = `Set the score to ${scoreFormatter({ format: settings.format })(digits)}?`;
    const consequence = `It replaces the score of ${label} in ${where}. ${effectOfCorrection(window)}`;
    if (!(await askToConfirm(question, consequence, "Correct"))) return;
    // Send the digits as typed, because a JavaScript number would round a long score.
    await admin.call("PUT", [...path, "score"], { query: table, body: new Blob([`{"score":${digits}}`]) });
    finish("Corrected.");
  }

  async function toggleHidden() {
    await admin.call("PATCH", path, { body: { hidden: !hidden }, ...noTimeout() });
    finish(hidden ? "Shown again." : "Hidden.");
  }

  async function erase() {
    const consequence = "Their scores in every window and period, their name and their answers go for good.";
    if (!(await askToConfirm(`Erase ${label}?`, consequence, "Erase"))) return;
    await admin.call("DELETE", path, noTimeout());
    finish("Erased.");
  }

  const history = element("ul", { class: "list", "aria-label": "History" });
  const historyNote = note(settings.history ? "" : "This board keeps none. The console’s settings can turn it on.");
  const dialog = openDialog(
    label,
    note("Id: ", element("bdi", {}, player)),
    form(
      rename,
      actions(
        field("Name", name),
        element("button", {}, "Rename"),
        button("Release name", () => outcome.run(releaseName)),
      ),
    ),
    note("A name that you set here, even an empty one, stays until you release it. Then a score can change it again."),
    window?.sum
      ? note("This window adds up another. To change the score, correct it there.")
      : form(correct, actions(field(`Score in ${where}`, score), element("button", {}, "Correct"))),
    actions(
      button(hidden ? "Show again" : "Hide", () => outcome.run(toggleHidden)),
      button("Erase", () => outcome.run(erase), { class: "danger" }),
    ),
    note("A hidden player is in no standings. Their scores still count, and come back whole."),
    outcome.element,
    element("h3", {}, "History"),
    history,
    historyNote,
  );
  if (!settings.history) return;
  admin.call("GET", [...path, "history"]).then(
    (reply) => {
      history.append(...reply.history.map((/** @type {HistoryEntry} */ entry) => historyRow(settings, entry)));
      historyNote.append(`The board keeps each player’s last ${settings.history} scores and corrections.`);
    },
    (error) => outcome.fail(error),
  );
}

/** @param {WindowSpec} [window] */
function effectOfCorrection(window) {
  if (window?.last) return "It expires when their newest score would have. Other tables keep theirs.";
  if (window?.decay) return "It fades from now on. Other tables keep theirs.";
  return "Other tables keep theirs, but for carries and sums.";
}

/**
 * @param {Settings} settings
 * @param {HistoryEntry} entry
 */
function historyRow(settings, { at, exactScore, event, id, corrects }) {
  const what = corrects ? `Corrected in ${describeTable(settings, corrects)}` : (event ?? "Score");
  const score = element("b", {}, scoreFormatter(settings)(exactScore));
  return element("li", {}, itemText(what, formatInstant(Date.parse(at)), id), score);
}

/**
 * @param {Settings} settings
 * @param {Table} table Its window may have been removed.
 */
function describeTable(settings, table) {
  const window = windowOf({ settings, table }) ?? { name: table.window ?? "" };
  return formatFacts(formatWindow(window), table.period && formatPeriod(table.period), table.segment);
}
