// Saves one of a board's tables as a CSV file.

/** @import { Client, Settings } from "../../client.js" */
import { Outage } from "../../client.js";
import { noTimeout } from "../admin/boards.js";
import { saveFile } from "../admin/download.js";
import { tablePicker } from "../admin/table.js";
import { element } from "../ui/dom.js";
import { actions, form, note, panel } from "../ui/form.js";

/**
 * @param {Client} admin
 * @param {Settings} settings
 */
export function exportPanel(admin, settings) {
  const choice = tablePicker(admin, settings);

  // The download uses fetch, because a plain link would need the key in its URL.
  async function download() {
    const { table } = choice;
    const response = await admin.request("GET", ["boards", settings.name, "export"], { query: table, ...noTimeout() });
    const blob = await response
      .blob()
      .catch((cause) => Promise.reject(new Outage("The download was cut off.", { cause })));
    const name = [settings.name, table.window, table.period, table.segment].filter(Boolean).join("-");
    saveFile(blob, `${name}.csv`);
  }

  const about = note(
    "One table in rank order, without hidden players. It is safe to open in a spreadsheet, and imports back.",
  );
  return panel("Export", about, form(download, choice.element, actions(element("button", {}, "Download CSV"))));
}
