// The dialog that copies questions to another board.

/** @import { Client, Settings } from "../../client.js" */
/** @import { Question } from "./live.js" */
import { boardNameInput, findBoard, noTimeout } from "../admin/boards.js";
import { openDialog } from "../ui/dialog.js";
import { element } from "../ui/dom.js";
import { actions, button, checkbox, field, FieldRefusal, form, note, submit } from "../ui/form.js";
import { formatCount } from "../ui/format.js";
import { allowPoints, inPlainWords, QUIZ_SETTINGS } from "./host-api.js";
import { board } from "./live.js";

/**
 * Gives "Added 3 questions. Left out 1 duplicate."
 * @param {{added: number, duplicates: number}} addition
 * @param {string} verb
 */
export function describeAddition({ added, duplicates }, verb) {
  const rest = duplicates ? ` Left out ${formatCount(duplicates, "duplicate")}.` : "";
  return `${verb} ${formatCount(added, "question")}.${rest}`;
}

/**
 * @param {Client} admin
 * @param {Question[]} questions
 */
export function copyQuestions(admin, questions) {
  const target = boardNameInput();
  const boards = element("datalist", { id: "boards" });
  const options = questions.map((question) => ({ question, box: checkbox(true) }));
  const link = element("a", { class: "button", hidden: "" }, "Go to that quiz");
  target.setAttribute("list", boards.id);
  target.autofocus = true;

  async function copy() {
    const name = target.value;
    const chosen = options.filter(({ box }) => box.checked).map(({ question }) => question);
    if (name === board) throw new FieldRefusal(target, "That is this board. Name another.");
    if (chosen.length === 0) throw new FieldRefusal(toggle, "Tick at least one question.");
    if (!(await findBoard(admin, name))) await admin.call("PUT", ["boards", name], { body: QUIZ_SETTINGS });
    await allowPoints(admin, name, chosen);
    const body = { from: board, questions: chosen.map(({ id }) => id) };
    const path = ["boards", name, "quiz", "copy"];
    const addition = await admin.call("POST", path, { body, ...noTimeout() }).catch(inPlainWords);
    Object.assign(link, { href: `../${name}/host#questions`, hidden: false });
    return describeAddition(addition, "Copied");
  }

  const toggle = button("Tick all or none", () => {
    const checked = options.some(({ box }) => !box.checked);
    for (const { box } of options) box.checked = checked;
  });
  const content = form(
    copy,
    field("Board", target, "A new name makes a new quiz, which anyone with its link can watch and join."),
    boards,
    note("Players and their answers are not copied."),
    ...options.map(({ question, box }) => field(question.prompt, box)),
    actions(submit("Copy"), toggle, link),
  );
  openDialog("Copy to another board", content);
  admin.call("GET", ["boards"], { query: { limit: 1000 } }).then(
    (/** @type {{boards: Settings[]}} */ reply) => {
      const others = reply.boards.filter(({ name }) => name !== board);
      boards.append(...others.map(({ name, title }) => element("option", { value: name }, title)));
    },
    () => {}, // The name can still be typed.
  );
}
