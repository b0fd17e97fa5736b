// The dialog in which a moderator renames, corrects, hides or erases a player, and reads their history.

/** @import { Client, Settings } from "../../client.js" */
/** @import { WindowSpec } from "../client/types.js" */
/** @import { Table } from "../element.js" */
/** @import { PlayerResult } from "./search.js" */
import { askToConfirm, openDialog } from "../ui/dialog.js";
import { element } from "../ui/dom.js";
import { exactBody } from "../ui/exact-json.js";
import { actions, button, field, form, input, note, Outcome } from "../ui/form.js";
import { displayName, windowOf } from "../ui/format.js";
import { numberInput, parseIn } from "../ui/number-field.js";
import { scoreFormatter } from "../ui/score.js";
import { noTimeout } from "./boards.js";
import { historyParts } from "./history.js";
import { lookUp } from "./search.js";
import { describeTable } from "./table.js";
import { teamParts } from "./team.js";

/**
 * Opens the dialog. It reads the player again, because the list may be out of date.
 * @param {Client} admin
 * @param {Settings} settings
 * @param {Table} table
 * @param {PlayerResult} listed
 * @param {(message: string) => void} onChange
 */
export async function managePlayer(admin, settings, table, listed, onChange) {
  const loading = new Outcome();
  const body = element("div", { class: "stack" }, note("Loading…"));
  const dialog = openDialog(displayName(listed), body, loading.element);
  /** @param {string} message */
  const finish = (message) => {
    dialog.close();
    onChange(message);
  };
  await loading.run(async () => {
    const { player } = listed;
    const [found, team] = await Promise.all([
      lookUp(admin, settings.name, table, player),
      teamParts(admin, settings, player, finish),
    ]).finally(() => body.replaceChildren());
    // A correction goes to the period that was read, even if the next has begun since.
    const read = { ...table, period: found?.period ?? table.period };
    body.append(
      ...controls(admin, settings, read, found ?? { player }, finish),
      ...team,
      ...historyParts(admin, settings, player, finish),
    );
  });
}

/**
 * @param {Client} admin
 * @param {Settings} settings
 * @param {Table} table
 * @param {PlayerResult} found
 * @param {(message: string) => void} finish
 */
function controls(admin, settings, table, found, finish) {
  const { player, hidden } = found;
  const path = ["boards", settings.name, "players", player];
  const label = displayName(found);
  const where = describeTable(settings, table);
  const window = windowOf({ settings, table });
  const name = input(found.name, { maxlength: "100" });
  const hasScore = Boolean(found.rank || found.played);
  const score = numberInput(hasScore ? found.exactScore : undefined, settings, { required: "" });
  const outcome = new Outcome();

  async function rename() {
    await admin.call("PATCH", path, { body: { name: name.value.trim() } });
    finish("Renamed.");
  }

  async function releaseName() {
    await admin.call("PATCH", path, { body: { name: null } });
    finish("Name released.");
  }

  async function correct() {
    const typed = parseIn(score, score.value, settings);
    // The question leaves the decimals as typed, because the server decides whether to round or refuse extra ones.
    const question = `Set the score to ${scoreFormatter({ format: settings.format })(`${typed}`)}?`;
    const consequence = `It replaces the score of ${label} in ${where}. ${effectOfCorrection(window)}`;
    if (!(await askToConfirm(question, consequence, "Correct"))) return;
    await admin.call("PUT", [...path, "score"], { query: table, body: exactBody({ score: typed }) });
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

  function correction() {
    if (window?.sum) return note("This window adds up another. To change the score, correct it there.");
    // The server does not show a hidden player's score, but lets it be corrected.
    if (!hasScore && !hidden) return note(`They have no score in ${where}.`);
    return form(correct, actions(field(`Score in ${where}`, score), element("button", {}, "Correct")));
  }

  return [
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
    correction(),
    actions(
      button(hidden ? "Show again" : "Hide", () => outcome.run(toggleHidden)),
      button("Erase", () => outcome.run(erase), { class: "danger" }),
    ),
    note("A hidden player is in no standings. Their scores still count, and come back whole."),
    outcome.element,
  ];
}

/** @param {WindowSpec} [window] */
function effectOfCorrection(window) {
  if (window?.last) return "It expires when their newest score would have. Other tables keep theirs.";
  if (window?.decay) return "It fades from now on. Other tables keep theirs.";
  return "Other tables keep theirs, but for carries and sums.";
}
