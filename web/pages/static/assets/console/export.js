// Saves one of a board's tables, or a backup of all its scores, as a file.

/** @import { Client, Query, Settings } from "../../client.js" */
import { Outage, Refusal } from "../../client.js";
import { noTimeout } from "../admin/boards.js";
import { saveFile } from "../admin/download.js";
import { tablePicker } from "../admin/table.js";
import { element } from "../ui/dom.js";
import { actions, button, note, Outcome, panel } from "../ui/form.js";

/**
 * @param {Client} admin
 * @param {Settings} settings
 */
export function exportPanels(admin, settings) {
  const choice = tablePicker(admin, settings);

  /**
   * The download uses fetch, because a plain link would need the key in its URL.
   * @param {Query} query
   * @param {string} format
   */
  async function download(query, format) {
    const options = { query: { ...query, format }, ...noTimeout() };
    const response = await admin.request("GET", ["boards", settings.name, "export"], options).catch((error) => {
      const isTooLong = error instanceof Refusal && error.message.includes("format=csv");
      throw isTooLong ? new Refusal(error.code, "There are more rows than Excel holds. Download CSV instead.") : error;
    });
    const blob = await response
      .blob()
      .catch((cause) => Promise.reject(new Outage("The download was cut off.", { cause })));
    const parts = [settings.name, query.what, query.window, query.period, query.segment];
    const name = `${parts.filter(Boolean).join("-")}.${format}`;
    saveFile(blob, name);
    return `Downloaded ${name}.`;
  }

  /**
   * @param {() => Query} query
   * @param {Record<string, string>} labels By format. The first is the one to prefer.
   */
  function downloads(query, labels) {
    const outcome = new Outcome();
    const buttons = Object.entries(labels).map(([format, label]) =>
      button(label, () =>
        outcome.run(() => {
          outcome.show("Preparing the file…");
          return download(query(), format);
        }),
      ),
    );
    buttons[0]?.classList.add("primary");
    return [actions(...buttons), outcome.element];
  }

  const table = [
    note("One table in rank order, to read, print or send on. Choose Excel for a spreadsheet, which may misread CSV."),
    choice.element,
    ...downloads(() => choice.table, { xlsx: "Download Excel", csv: "Download CSV" }),
    settings.elo
      ? note("It cannot be imported to a board of Elo ratings. Only a backup can.")
      : restores(
          `this table’s ${(settings.min_scores ?? 1) > 1 ? "" : "ranks, "}totals, tie-breaks and names, with each total as one score.`,
          "the single scores, other tables, and hidden players. So it is not a backup.",
        ),
  ];
  const backup = [
    note("Every score, to restore on a board with the same settings. Import the file there without changing it."),
    ...downloads(() => ({ what: "scores" }), { csv: "Download backup", xlsx: "Download backup as Excel" }),
    restores(
      "every score, correction and match, struck ones too, with the players’ names, their locks and who is hidden. All tables follow from them.",
      "the settings, a quiz’s questions and answers, lists, locations, recorded results, and the list of imports.",
    ),
  ];
  const none = [
    note("This board does not keep every score, so it has no such backup. Only its tables can be exported."),
  ];
  return [
    panel("Export a table", ...table),
    panel("Back up every score", ...(settings.history === "all" ? backup : none)),
  ];
}

/**
 * Says what importing a file would bring back.
 * @param {string} kept
 * @param {string} lost
 */
function restores(kept, lost) {
  const line = (/** @type {string} */ label, /** @type {string} */ text) => note(element("b", {}, label), text);
  return element("div", {}, line("An import brings back ", kept), line("It does not bring back ", lost));
}
