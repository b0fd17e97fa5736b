// Imports a spreadsheet's CSV file into a board.

/** @import { Client, Settings } from "../../client.js" */
import { Outage, Refusal } from "../../client.js";
import { patiently } from "../admin/gate.js";
import { confirmed } from "../ui/dialog.js";
import { element } from "../ui/dom.js";
import { actions, columns, field, form, input, note, panel, select, submit } from "../ui/form.js";
import { formatInstant, formatWhole, sentence } from "../ui/format.js";

/** @typedef {{finished: boolean, rows: number, done: number, started_at: string}} Import */

const CUT_OFF =
  "The connection broke, so the import may be unfinished. Send the same file again; nothing will count twice.";

/**
 * @param {Client} admin
 * @param {Settings} settings
 */
export function importPanel(admin, { name: board }) {
  const file = element("input", { type: "file", required: "", accept: ".csv,.tsv,.txt" });
  const mode = select("", { "": "Add to them", append: "Append, even an export", replace: "Replace them all" });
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
    // The import itself tells of an outage.
    const { imports = [] } = await admin.call("GET", ["boards", board, "imports"]).catch(() => ({}));
    unfinished.replaceChildren(
      ...imports.filter((/** @type {Import} */ { finished }) => !finished).map(unfinishedWarning),
    );
    unfinished.hidden = unfinished.childElementCount === 0;
  }

  async function send() {
    const consequence =
      "Every player, score and answer on the board now goes for good, once the file has passed its check.";
    if (mode.value === "replace" && !(await confirmed(`Replace all of ${board}?`, consequence, "Replace"))) return;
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
      const options = { query, body: file.files?.[0], ...patiently() };
      return await follow(await admin.request("POST", ["boards", board, "import"], options), progress);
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
    note(
      "A CSV file with the columns player and score, and if you like name, at and segments. A bad file changes nothing.",
    ),
    unfinished,
    form(
      send,
      columns(field("File", file), field("The scores already there", mode)),
      choices,
      actions(submit("Import")),
      progress,
    ),
  );
}

/** @param {Import} status */
function unfinishedWarning({ started_at, done, rows }) {
  const began = `The import begun on ${formatInstant(Date.parse(started_at))}`;
  const text = `${began} is at ${formatWhole(done)} of ${formatWhole(rows)} rows. If it has stopped, send the same file again.`;
  return element("p", { class: "warning" }, text);
}

/**
 * Reads an import's lines of progress, and returns the message of its last.
 * @param {Response} response
 * @param {HTMLProgressElement} bar
 */
async function follow(response, bar) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ;) {
    const chunk = await reader?.read().catch(() => undefined);
    if (!chunk || chunk.done) throw new Outage(CUT_OFF, { code: "cut_off" });
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const { progress, error, message } of lines.map((line) => JSON.parse(line))) {
      if (error) throw new Refusal(error.code, error.message);
      if (!progress) return sentence(message);
      bar.value = progress.done / Math.max(1, progress.rows);
    }
  }
}
