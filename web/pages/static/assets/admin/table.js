// Lets an admin choose one of a board's tables, with the board page's own tabs and lists.

/** @import { Client, Settings } from "../../client.js" */
/** @import { Table } from "../element.js" */
import { formatFacts, formatPeriod, formatWindow, windowOf } from "../ui/format.js";
import { Picker } from "../ui/picker.js";

/**
 * @param {Client} admin
 * @param {Settings} settings
 * @param {() => void} [onChange]
 */
export function tablePicker(admin, settings, onChange) {
  const picker = new Picker((change) => {
    choice.table = { ...choice.table, ...change };
    show();
    onChange?.();
  });
  const choice = { element: picker.element, table: /** @type {Table} */ ({}) };
  // The picker reads its lists again when the period of the standings changes.
  const show = () => {
    const standings = { total: 0, entries: [], period: choice.table.period };
    picker.show(
      { state: "live", paused: false, board: settings.name, settings, standings, table: choice.table },
      admin,
    );
  };
  show();
  return choice;
}

/**
 * Gives "Monthly · March 2026 · eu".
 * @param {Settings} settings
 * @param {Table} table Its window may have been removed.
 */
export function describeTable(settings, table) {
  const window = windowOf({ settings, table }) ?? { name: table.window ?? "" };
  return formatFacts(formatWindow(window), table.period && formatPeriod(table.period), table.segment);
}
