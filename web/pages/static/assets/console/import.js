// Imports a spreadsheet's CSV file into a board.

/** @import { Client, Settings } from "../../client.js" */
import { Outage, Refusal } from "../../client.js";
import { noTimeout } from "../admin/boards.js";
import { askToConfirm } from "../ui/dialog.js";
import { element } from "../ui/dom.js";
import { actions, columns, field, form, input, note, panel, select, submit } from "../ui/form.js";
import { asSentence, formatInstant, formatInteger } from "../ui/format.js";

/** @typedef {{finished: boolean, rows: number, done: number, started_at: string}} Import */
/** @typedef {{message: string, refused: number, already_imported: boolean}} Report */

const EXAMPLE = "player,score,name\nann,130,Ann\nbo,90,Bo";

const CUT_OFF =
  "The connection broke, so the import may be unfinished. Send the same file again; nothing will count twice.";

/**
 * @param {Client} admin
 * @param {Settings} settings
 * @param {() => void} onImport Called once the server has processed a file.
 */
export function importPanel(admin, { name: board }, onImport) {
  const file = element("input", { type: "file", required: "", accept: ".csv,.tsv,.txt" });
  // The server's messages ask for such things as mode=replace, so the labels and choices use its words.
  const mode = select("", {
    "": "Add to the board’s scores",
    append: "append: add even an export",
    replace: "replace: empty the board first",
  });
  const decimal = select("", { "": "Work it out", point: "point: 1,234.5", comma: "comma: 1.234,5" });
  const dates = select("", { "": "Work it out", dmy: "dmy: day first", mdy: "mdy: month first" });
  const encoding = input("", { placeholder: "utf-8" });
  const ignore = input("");
  const id = input("");
  const choices = element(
    "details",
    {},
    element("summary", {}, "How to read the file"),
    columns(
      field("Decimal", decimal),
      field("Dates", dates),
      field("Encoding", encoding, "Such as windows-1252, utf-16 or shift_jis."),
      field("Ignore", ignore, "Columns to leave out, with commas between."),
      field("Id", id, "A file counts once. Give a new id to count it again."),
    ),
  );
  const progress = element("progress", { "aria-label": "Import", hidden: "" });
  const unfinished = element("div", { class: "stack", hidden: "" });

  async function listUnfinished() {
    // A failure is ignored here: the import reports an outage itself.
    const { imports = [] } = await admin.call("GET", ["boards", board, "imports"]).catch(() => ({}));
    unfinished.replaceChildren(
      ...imports.filter((/** @type {Import} */ { finished }) => !finished).map(unfinishedWarning),
    );
    unfinished.hidden = unfinished.childElementCount === 0;
  }

  async function send() {
    const consequence =
      "Every player, score and answer on the board now goes for good, once the file has passed its check.";
    if (mode.value === "replace" && !(await askToConfirm(`Replace all of ${board}?`, consequence, "Replace"))) return;
    const query = {
      mode: mode.value,
      decimal: decimal.value,
      dates: dates.value,
      encoding: encoding.value.trim(),
      ignore: ignore.value.split(",").map((column) => column.trim()),
      id: id.value.trim(),
      progress: true,
    };
    progress.removeAttribute("value");
    progress.hidden = false;
    try {
      const options = { query, body: file.files?.[0], ...noTimeout() };
      const report = await readProgress(await admin.request("POST", ["boards", board, "import"], options), progress);
      onImport();
      if (report.refused) throw new Refusal("rows_refused", report.message);
      if (report.already_imported) choices.open = true;
      return asSentence(report.message);
    } catch (error) {
      if (error instanceof Refusal && ["invalid_csv", "id_conflict"].includes(error.code)) choices.open = true;
      if (error instanceof Outage && error.code === "unreachable") {
        // A browser refuses to send a file that has changed since it was chosen, and says only that the call failed.
        throw new Outage(`${CUT_OFF} If you have edited the file, choose it again first.`);
      }
      throw error;
    } finally {
      progress.hidden = true;
      void listUnfinished();
    }
  }

  void listUnfinished();
  return panel(
    "Import",
    note("A CSV file such as this, in which the name is optional. A bad file changes nothing."),
    element("pre", { class: "code" }, EXAMPLE),
    note("It may also have the columns “at”, for the date, and “segments”, for groups such as countries."),
    unfinished,
    form(send, columns(field("File", file), field("Mode", mode)), choices, actions(submit("Import")), progress),
  );
}

/** @param {Import} status */
function unfinishedWarning({ started_at, done, rows }) {
  const began = `The import begun on ${formatInstant(Date.parse(started_at))}`;
  const text = `${began} is at ${formatInteger(done)} of ${formatInteger(rows)} rows. If it has stopped, send the same file again.`;
  return element("p", { class: "warning" }, text);
}

/**
 * Shows an import's progress lines on the bar, and returns its final report.
 * @param {Response} response
 * @param {HTMLProgressElement} bar
 * @returns {Promise<Report>}
 */
async function readProgress(response, bar) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ;) {
    const chunk = await reader?.read().catch(() => undefined);
    if (!chunk || chunk.done) throw new Outage(CUT_OFF, { code: "cut_off" });
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const { progress, error, ...report } of lines.map((line) => JSON.parse(line))) {
      if (error) throw new Refusal(error.code, error.message);
      if (!progress) return report;
      bar.value = progress.done / Math.max(1, progress.rows);
    }
  }
}
