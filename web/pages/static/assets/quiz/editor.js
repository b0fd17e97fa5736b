// The dialog that edits a question. The screen may be projected, so it hides a saved answer until the host asks.

/** @import { Client } from "../../client.js" */
/** @import { Question } from "./live.js" */
import { openDialog } from "../ui/dialog.js";
import { element } from "../ui/dom.js";
import { actions, button, columns, field, form, input, integerInput, note, select, submit } from "../ui/form.js";
import { letterOf } from "./question.js";
import { board } from "./live.js";

const MAX_CHOICES = 26;
const BLANK = { prompt: "", choices: ["", "", "", ""], points: 10, attempts: 1, hosted: true, seconds: 20 };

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
  const seconds = integerInput(initial.seconds ?? 0, 0, 3600);
  const points = input(initial.points, { type: "number", min: "0", step: "any", required: "" });
  const attempts = integerInput(initial.attempts, 1, 100);
  const list = element("div", { class: "stack" });
  /** @type {{text: HTMLInputElement, right: HTMLInputElement}[]} */
  const choices = [];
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

  async function save() {
    const right = choices[rightIndex() ?? -1];
    // A right choice that was emptied is sent as it is, and the server refuses it.
    const filled = choices.filter((choice) => choice.text.value.trim() || choice === right);
    const hosted = pace.value === "hosted";
    const body = {
      prompt: prompt.value.trim(),
      choices: filled.map(({ text }) => text.value.trim()),
      answer: filled.findIndex((choice) => choice === right),
      points: points.valueAsNumber,
      attempts: attempts.valueAsNumber,
      hosted,
      seconds: hosted ? seconds.valueAsNumber : undefined,
    };
    await admin.call("PUT", ["boards", board, "questions", id], { body });
    dialog.close();
    onSave();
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
  initial.choices.forEach(addChoice);
  update();
  const dialog = openDialog(question ? "Edit the question" : "New question", editor);
}
