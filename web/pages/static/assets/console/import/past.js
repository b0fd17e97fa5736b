// Lists a board's imports, each of which can be undone.

/** @import { Client, Settings } from "../../../client.js" */
/** @import { Import } from "./api.js" */
import { Refusal } from "../../../client.js";
import { noTimeout } from "../../admin/boards.js";
import { PagedList } from "../../admin/paged-list.js";
import { askToConfirm } from "../../ui/dialog.js";
import { element } from "../../ui/dom.js";
import { button, itemText, note, Outcome, panel } from "../../ui/form.js";
import { formatCount, formatInteger, formatPlayers } from "../../ui/format.js";
import { listImports } from "./api.js";
import { dateOf, explainFile } from "./wording.js";

/**
 * @param {Client} admin
 * @param {Settings} settings
 * @param {() => void} onUndo
 */
export function pastImports(admin, { name: board, history }, onUndo) {
  const keepsAll = history === "all";
  const list = new PagedList("Past imports", "More", row);
  const outcome = new Outcome();
  const none = note("There are none.");
  const limit = keepsAll ? "" : note("This board does not keep every score, so an import cannot be undone.");
  const node = panel("Past imports", limit, outcome.element, none, ...list.elements);
  const reload = () => list.show(async () => ({ items: await listImports(admin, board) }));

  /** @param {Import} earlier */
  function row(earlier) {
    const { filename = "A file with no name", rows, done, players, refused, finished, backup } = earlier;
    const text = itemText(
      element("bdi", {}, filename),
      dateOf(earlier),
      formatCount(rows, "score"),
      players && formatPlayers(players),
      refused && `${formatInteger(refused)} refused`,
      backup && "A restored backup, which cannot be undone",
    );
    const unfinished = `Unfinished, at ${formatInteger(done)}. If it has stopped, choose the same file again.`;
    if (!finished) text.append(element("p", { class: "warning" }, unfinished));
    const undoButton = button("Undo", () => outcome.run(() => undo(earlier, filename)), {
      "aria-label": `Undo ${filename}`,
    });
    return element("li", {}, text, keepsAll && !backup ? undoButton : "");
  }

  /**
   * @param {Import} earlier
   * @param {string} filename
   */
  async function undo(earlier, filename) {
    const consequence = `The scores imported on ${dateOf(earlier)} stop counting, with any edits to them. Periods that are final stay as they are. You can import the file again.`;
    if (!(await askToConfirm(`Undo ${filename}?`, consequence, "Undo"))) return;
    outcome.show("Undoing…");
    try {
      const { struck } = await admin.call("DELETE", ["boards", board, "imports", earlier.id], noTimeout());
      return `Undone: ${formatCount(struck, "score")} taken back.`;
    } catch (error) {
      throw error instanceof Refusal ? new Refusal("refused", explainFile(error)) : error;
    } finally {
      onUndo();
      node.querySelector("h2")?.focus({ preventScroll: true }); // The button that had the focus is about to go.
      await reload();
    }
  }

  list.onChange = ({ listed, finished }) => (none.hidden = listed > 0 || !finished);
  none.hidden = true;
  void reload();
  return {
    element: node,
    reload() {
      outcome.show("");
      return reload();
    },
  };
}
