// The dialog that edits a question. The screen may be projected, so it hides a saved answer until the host asks.

/** @import { Client } from "../../client.js" */
/** @import { Question } from "./live.js" */
import { guardEdits } from "../admin/unsaved.js";
import { askToConfirm, openDialog } from "../ui/dialog.js";
import { element } from "../ui/dom.js";
import { exactBody } from "../ui/exact-json.js";
import { actions, button, columns, field, FieldRefusal, form, input, note, select, submit } from "../ui/form.js";
import { numberInput, readNumber, readWhole, wholeInput } from "../ui/number-field.js";
import { allowPoints, callBoard } from "./host-api.js";
import { board } from "./live.js";
import { letterOf } from "./question.js";

const MAX_CHOICES = 26;
const BLANK = { prompt: "", choices: ["", "", "", ""], points: 10, attempts: 1, hosted: true, seconds: 20 };

/**
 * Replaces the tabs and other control characters that come with pasted text.
 * @param {string} text
 */
const tidy = (text) => text.replace(/ *(?:(?!\n)\p{Cc} *)+/gu, " ").trim();

/**
 * @param {Client} admin
 * @param {Question | undefined} question
 * @param {() => void} onSave
 */
export function editQuestion(admin, question, onSave) {
  const initial = question ?? BLANK;
  // Chosen once, so that saving again after a lost reply writes the same question.
  const id = question?.id ?? `q-${Date.now().toString(36)}`;
  const prompt = element("textarea", { required: "", maxlength: "1000", rows: "2", autofocus: "" }, initial.prompt);
  const pace = select(initial.hosted ? "hosted" : "own", { hosted: "When I open it", own: "At their own pace" });
  const seconds = wholeInput(initial.seconds ?? 0);
  const points = numberInput(initial.points, {}, { inputmode: "decimal", required: "" });
  const attempts = wholeInput(initial.attempts, { required: "" });
  const list = element("div", { class: "stack" });
  /** @type {{text: HTMLInputElement, right: HTMLInputElement}[]} */
  const choices = [];
  let edited = false;
  let answerHidden = Boolean(question);

  /** @param {string} value */
  function addChoice(value) {
    const letter = letterOf(choices.length);
    const text = input(value, { maxlength: "200", "aria-label": `Choice ${letter}` });
    const right = element("input", { type: "radio", name: "right", "aria-label": `${letter} is right` });
    choices.push({ text, right });
    list.append(element("div", { class: "option" }, element("span", { class: "badge" }, letter), text, right));
    return text;
  }

  const rightIndex = () => (answerHidden ? question?.answer : choices.findIndex(({ right }) => right.checked));

  function update() {
    for (const [index, { text, right }] of choices.entries()) {
      right.hidden = answerHidden;
      right.required = !answerHidden;
      text.required = index === rightIndex();
    }
    add.hidden = choices.length === MAX_CHOICES;
    reveal.hidden = !answerHidden;
    seconds.disabled = pace.value !== "hosted";
  }

  function showRight() {
    const { right } = choices[question?.answer ?? 0] ?? {};
    answerHidden = false;
    if (right) right.checked = true;
    update();
    right?.focus();
  }

  function read() {
    const right = choices[rightIndex() ?? -1];
    const filled = choices.filter(({ text }) => tidy(text.value));
    const empty = choices.find((choice) => !filled.includes(choice));
    const hosted = pace.value === "hosted";
    const worth = readNumber(points) ?? 0;
    if (!tidy(prompt.value)) throw new FieldRefusal(prompt, "Write the question.");
    if (right && !filled.includes(right)) throw new FieldRefusal(right.text, "The right choice is empty.");
    if (empty && filled.length < 2) throw new FieldRefusal(empty.text, "A question needs at least two choices.");
    if (worth < 0 || /\.\d{7}|e-/.test(`${worth}`)) {
      throw new FieldRefusal(points, "Give 0 points or more, with up to 6 decimals.");
    }
    return {
      prompt: tidy(prompt.value),
      choices: filled.map(({ text }) => tidy(text.value)),
      answer: filled.findIndex((choice) => choice === right),
      points: worth,
      attempts: readWhole(attempts, 1, 100),
      hosted,
      seconds: hosted ? readWhole(seconds, 0, 3600) : undefined,
    };
  }

  async function save() {
    const spec = read();
    await allowPoints(admin, board, [spec]);
    await callBoard(admin, "PUT", ["questions", id], { body: exactBody(spec) });
    discard();
    onSave();
  }

  function discard() {
    edited = false;
    dialog.close();
  }

  /** Escape, Back and the close button all close a dialog, so one that has edits opens again to ask. */
  function open() {
    const opened = openDialog(question ? "Edit the question" : "New question", editor);
    opened.addEventListener("close", async () => {
      if (!edited) return;
      dialog = open();
      if (await askToConfirm("Discard your changes?", "They have not been saved.", "Discard")) discard();
    });
    return opened;
  }

  const add = button("Add a choice", () => {
    addChoice("").focus();
    update();
  });
  const reveal = button("Show the right answer", showRight);
  const editor = form(
    save,
    field("Question", prompt),
    element(
      "fieldset",
      {},
      element("legend", {}, "Choices"),
      note("Mark the right one. Empty ones are left out."),
      list,
    ),
    actions(add, reveal),
    columns(
      field("Players answer", pace),
      field("Seconds to answer", seconds, "With 0, it stays open until you close it."),
      field("Points", points),
      field("Attempts", attempts),
    ),
    actions(submit("Save question")),
  );
  editor.onchange = update;
  editor.oninput = () => (edited = true);
  initial.choices.forEach(addChoice);
  update();
  guardEdits(editor, () => edited);
  let dialog = open();
}
