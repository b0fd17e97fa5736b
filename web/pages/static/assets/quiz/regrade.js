// The dialog that changes the right answers of a question that has been asked.

/** @import { Client } from "../../client.js" */
/** @import { Question } from "./live.js" */
import { Refusal } from "../../client.js";
import { noTimeout } from "../admin/boards.js";
import { openDialog } from "../ui/dialog.js";
import { actions, checkbox, field, form, note, submit } from "../ui/form.js";
import { callBoard } from "./host-api.js";

/**
 * @param {Client} admin
 * @param {Question} question
 * @param {() => void} onSave
 */
export function regradeQuestion(admin, { id, prompt, choices, answer, answers = [answer ?? -1] }, onSave) {
  const options = choices.map((text, index) => ({ text, box: checkbox(answers.includes(index)) }));

  async function save() {
    const body = { answers: options.flatMap(({ box }, index) => (box.checked ? [index] : [])) };
    if (body.answers.length === 0) throw new Refusal("invalid_request", "Mark at least one right answer.");
    await callBoard(admin, "POST", ["questions", id, "regrade"], { body, ...noTimeout() });
    dialog.close();
    onSave();
  }

  const help = note("Mark every right answer. The points move to the players who chose one.");
  const fields = options.map(({ text, box }) => field(text, box));
  const dialog = openDialog(prompt, form(save, help, ...fields, actions(submit("Move the points"))));
}
