// The host's list of questions. It shows no choices, and so no answers.

/** @import { Client, Settings } from "../../client.js" */
/** @import { Question } from "./live.js" */
import { askToConfirm } from "../ui/dialog.js";
import { element } from "../ui/dom.js";
import { actions, button, itemText, note, Outcome, panel } from "../ui/form.js";
import { formatInteger } from "../ui/format.js";
import { formatPoints } from "../ui/score.js";
import { editQuestion } from "./editor.js";
import { board } from "./live.js";
import { regradeQuestion } from "./regrade.js";

const STATES = { hidden: "Not asked yet", open: "Open now", closing: "Closing", closed: "Asked" };

/**
 * @param {Client} admin
 * @returns {Promise<Question[]>}
 */
export async function listQuestions(admin) {
  return (await admin.call("GET", ["boards", board, "questions"])).questions;
}

/**
 * @param {Client} admin
 * @param {Question} question
 */
export async function openQuestion(admin, { id }) {
  await admin.call("POST", ["boards", board, "questions", id, "open"]);
}

/**
 * @param {Client} admin
 * @param {Settings} settings
 */
export function questionListPanel(admin, settings) {
  const list = element("ol", { class: "list question-list", "aria-label": "Questions" });
  const outcome = new Outcome();
  const add = button("New question", () => editQuestion(admin, undefined, changed), { class: "primary" });

  async function load() {
    await listQuestions(admin).then(
      (questions) => list.replaceChildren(...questions.map(row)),
      (error) => outcome.fail(error),
    );
  }

  function changed() {
    add.focus();
    void load();
  }

  /** @type {(question: Question, index: number) => HTMLElement} */
  function row(question, index) {
    const { id, prompt, hosted, state, points, seconds, answered = 0 } = question;
    const facts = [
      hosted ? STATES[state] : "Self-paced",
      formatPoints(points, settings),
      seconds && `${seconds} s`,
      answered && `${formatInteger(answered)} answered`,
    ];
    const open = async () => {
      await openQuestion(admin, question);
      location.hash = "present";
    };
    const remove = async () => {
      const consequence = "Its answers go too. Points that it gave stay.";
      if (!(await askToConfirm(`Delete question ${index + 1}?`, consequence, "Delete"))) return;
      await admin.call("DELETE", ["boards", board, "questions", id]);
      changed();
    };
    /** @type {(verb: string, action: () => unknown, style?: string) => HTMLElement} */
    const act = (verb, action, style = "") =>
      button(verb, () => outcome.run(action), { class: style, "aria-label": `${verb} question ${index + 1}` });
    return element(
      "li",
      {},
      element("span", { class: "badge" }, `${index + 1}`),
      itemText(element("bdi", {}, prompt), ...facts),
      actions(
        state === "hidden" ? act("Open", open) : "",
        state === "closed" ? act("Regrade", () => regradeQuestion(admin, question, changed)) : "",
        act("Edit", () => editQuestion(admin, question, changed)),
        act("Delete", remove, "danger"),
      ),
    );
  }

  void load();
  const warning = note(
    "Write them before the room is watching: this list shows the questions, though not their answers.",
  );
  return panel("Questions", warning, list, outcome.element, actions(add));
}
