// Resets or deletes a board.

/** @import { Client } from "../../client.js" */
import { resetBoard } from "../admin/boards.js";
import { askToConfirm } from "../ui/dialog.js";
import { actions, button, note, Outcome, panel } from "../ui/form.js";

/**
 * @param {Client} admin
 * @param {string} board
 * @param {() => void} onDelete
 */
export function dangerPanel(admin, board, onDelete) {
  const outcome = new Outcome();
  const reset = async () => (await resetBoard(admin, board)) && "The board is empty.";
  const remove = async () => {
    const consequence = "Its scores, players, questions and settings go for good, and pages that embed it go blank.";
    if (!(await askToConfirm(`Delete ${board}?`, consequence, "Delete"))) return;
    await admin.call("DELETE", ["boards", board]);
    onDelete();
  };
  const buttons = actions(
    button("Reset the scores", () => outcome.run(reset), { class: "danger" }),
    button("Delete the board", () => outcome.run(remove), { class: "danger" }),
  );
  return panel("Start again", note("Neither can be undone, so export first if in doubt."), buttons, outcome.element);
}
