// The dialog in which a moderator renames, corrects, hides or erases a player, and reads their history.

/** @import { Client, Settings } from "../../client.js" */
/** @import { Table } from "../element.js" */
/** @import { PlayerResult } from "./search.js" */
import { askToConfirm, openDialog } from "../ui/dialog.js";
import { element } from "../ui/dom.js";
import { actions, button, field, form, input, itemText, note, Outcome } from "../ui/form.js";
import { displayName, formatFacts, formatInstant, formatNumber, formatPeriod, formatWindow } from "../ui/format.js";
import { noTimeout } from "./boards.js";

/** @typedef {{at: string, score: number, event?: string, id?: string, corrects?: Table}} HistoryEntry */

/** A number as JSON writes it. */
const NUMBER = "-?(0|[1-9][0-9]*)([.][0-9]+)?";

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
  const where = describeTable({ ...table, window: table.window ?? settings.windows[0]?.name });
  const name = input(found.name, { maxlength: "100" });
  const score = input(found.exactScore, { required: "", pattern: NUMBER, title: "A number, such as 1250 or -3.5" });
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
    const consequence = `It replaces the score of ${label} in ${where}. Other tables keep theirs, but for carries and sums.`;
    if (!(await askToConfirm(`Set the score to ${score.value}?`, consequence, "Correct"))) return;
    // Send the digits as typed, because a JavaScript number would round a long score.
    await admin.call("PUT", [...path, "score"], { query: table, body: new Blob([`{"score":${score.value}}`]) });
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
    form(correct, actions(field(`Score in ${where}`, score), element("button", {}, "Correct"))),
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
      history.append(...reply.history.map(historyRow));
      historyNote.append(`The board keeps each player’s last ${settings.history} scores and corrections.`);
    },
    (error) => outcome.fail(error),
  );
}

/** @param {HistoryEntry} entry */
function historyRow({ at, score, event, id, corrects }) {
  const what = corrects ? `Corrected in ${describeTable(corrects)}` : (event ?? "Score");
  return element("li", {}, itemText(what, formatInstant(Date.parse(at)), id), element("b", {}, formatNumber(score)));
}

/** @param {Table} table */
function describeTable({ window = "", period, segment }) {
  return formatFacts(formatWindow(window), period && formatPeriod(period), segment);
}
