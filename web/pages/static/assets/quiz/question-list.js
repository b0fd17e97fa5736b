// The host's list of questions. It shows no choices, and so no answers.

/** @import { Client, Settings } from "../../client.js" */
/** @import { Question } from "./live.js" */
import { openedByLink } from "../admin/login.js";
import { askToConfirm } from "../ui/dialog.js";
import { element } from "../ui/dom.js";
import { actions, button, itemText, note, Outcome, panel } from "../ui/form.js";
import { formatInteger } from "../ui/format.js";
import { formatPoints } from "../ui/score.js";
import { copyQuestions } from "./copy.js";
import { editQuestion } from "./editor.js";
import { callBoard, listQuestions, openQuestion } from "./host-api.js";
import { importQuestions } from "./import.js";
import { regradeQuestion } from "./regrade.js";

const STATES = { hidden: "Not asked yet", open: "Open now", closing: "Closing", closed: "Asked" };

/**
 * @param {Client} admin
 * @param {Settings} settings
 */
export function questionListPanel(admin, settings) {
  const list = element("ol", { class: "list question-list", "aria-label": "Questions" });
  const outcome = new Outcome();
  const add = button("New question", () => editQuestion(admin, undefined, changed), { class: "primary" });
  const copy = button("Copy to another board", () => copyQuestions(admin, questions), { hidden: "" });
  /** @type {Question[]} */
  let questions = [];
  let savingOrder = Promise.resolve();

  /** @param {Question[]} next */
  function show(next) {
    questions = next;
    list.replaceChildren(...questions.map(row));
    copy.hidden = questions.length === 0 || openedByLink;
  }

  function load() {
    return listQuestions(admin).then(show, (error) => outcome.fail(error));
  }

  /** @param {string} [message] */
  function changed(message = "") {
    add.focus();
    outcome.show(message);
    void load();
  }

  /**
   * Moves a question at once, so that presses can follow each other quickly. The orders are saved one after another.
   * @param {number} from
   * @param {number} to
   */
  function move(from, to) {
    const question = questions[from];
    if (!question || !questions[to]) return;
    show(questions.toSpliced(from, 1).toSpliced(to, 0, question));
    /** @type {NodeListOf<HTMLElement>} */ (list.querySelectorAll(to < from ? ".up" : ".down"))[to]?.focus();
    const body = { questions: questions.map(({ id }) => id) };
    savingOrder = savingOrder.then(() =>
      callBoard(admin, "PUT", ["quiz", "order"], { body }).catch((error) => load().then(() => outcome.fail(error))),
    );
  }

  /** @type {(question: Question, index: number) => HTMLElement} */
  function row(question, index) {
    const { id, prompt, hosted, state, points, seconds, answered = 0 } = question;
    const facts = [
      hosted ? STATES[state] : "Self-paced",
      formatPoints(points, { format: settings.format }),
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
      await callBoard(admin, "DELETE", ["questions", id]);
      changed();
    };
    /** @type {(verb: string, action: () => unknown, style?: string) => HTMLElement} */
    const act = (verb, action, style = "") =>
      button(verb, () => outcome.run(action), { class: style, "aria-label": `${verb} question ${index + 1}` });
    /** @type {(arrow: string, direction: string, to: number) => HTMLElement} */
    const mover = (arrow, direction, to) =>
      button(arrow, () => move(index, to), {
        class: direction,
        "aria-label": `Move question ${index + 1} ${direction}`,
        "aria-disabled": `${!questions[to]}`,
      });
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
        ...(questions.length > 1 ? [mover("↑", "up", index - 1), mover("↓", "down", index + 1)] : []),
      ),
    );
  }

  void load();
  const warning = note(
    "Write them before the room is watching: this list shows the questions, though not their answers.",
  );
  const importFile = button("Import from a spreadsheet", () => importQuestions(admin, changed));
  return panel("Questions", warning, list, outcome.element, actions(add, importFile, copy));
}
