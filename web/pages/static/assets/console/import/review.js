// Takes one file from its preview to its import.

/** @import { Client, Query, Settings } from "../../../client.js" */
/** @import { Report } from "./api.js" */
/** @import { Choices, Verdict } from "./reading.js" */
import { Refusal } from "../../../client.js";
import { askToConfirm } from "../../ui/dialog.js";
import { element } from "../../ui/dom.js";
import { actions, button, form, note, submit } from "../../ui/form.js";
import { examineFile, importFile, listImports } from "./api.js";
import { previewParts } from "./preview.js";
import { FileReading } from "./reading.js";
import { PLAN, Repeats, REPLACE_ALL } from "./repeats.js";
import { explainFile } from "./wording.js";

/**
 * @param {Client} admin
 * @param {Settings} settings
 * @param {Choices} choices
 * @param {(send: () => Promise<Report>) => Promise<void>} runImport Runs the import once the admin has confirmed it.
 */
export function reviewFile(admin, settings, choices, runImport) {
  const { file } = choices;
  const board = settings.name;
  const reading = new FileReading(choices, settings, check);

  /**
   * @param {Query} query
   * @param {AbortSignal} signal
   * @returns {Promise<Verdict>}
   */
  async function check(query, signal) {
    const imports = await listImports(admin, board);
    const repeats = new Repeats(settings, imports, file.name);
    const hasPlan = reading.choices.answers.some(({ topic }) => topic === PLAN);
    const unfinished = !hasPlan && repeats.unfinished();
    if (unfinished) return unfinished;
    try {
      /** @type {Report} */
      const report = await examineFile(admin, ["boards", board, "import"], file, { ...query, preview: true }, signal);
      if (report.already_imported) return repeats.sameFile(report);
      const question = !hasPlan && repeats.sameName(report);
      const hasOthers = imports.length > 0 || report.new_players < report.players || report.top.some((row) => !row.new);
      const preview = previewParts(settings, report, (map) => reading.useMap(map));
      const result = [...preview, confirmation(query, report, hasOthers && !hasPlan)];
      return question || { file: report.file, result };
    } catch (error) {
      return (error instanceof Refusal && repeats.refused(error)) || Promise.reject(error);
    }
  }

  /**
   * @param {Query} query The one that was previewed.
   * @param {Report} preview
   * @param {boolean} offersReplace
   */
  function confirmation(query, preview, offersReplace) {
    const replacesAll = query.mode === "replace";
    if (preview.applied === 0 && !replacesAll && !query.replaces) {
      return element("p", { class: "warning" }, "There is nothing to import: the file has no score that is new.");
    }
    const progress = element("progress", { "aria-label": "Import", hidden: "" });

    async function send() {
      const consequence = "Every player, score and answer that is on the board now goes for good.";
      if (replacesAll && !(await askToConfirm(`Replace all of ${settings.title}?`, consequence, "Replace"))) return;
      progress.removeAttribute("value");
      progress.hidden = false;
      try {
        await runImport(() => importFile(admin, board, file, query, (share) => (progress.value = share)));
      } catch (error) {
        throw error instanceof Refusal ? new Refusal("refused", explainFile(error)) : error;
      } finally {
        progress.hidden = true;
      }
    }

    const replace = offersReplace ? button(REPLACE_ALL.meaning, () => reading.answer(REPLACE_ALL)) : "";
    const final =
      settings.history === "all" ? "" : note("This board does not keep every score, so an import cannot be undone.");
    return form(send, final, actions(submit("Import"), replace), progress);
  }

  void reading.check();
  return reading;
}
