// The list of a player's answers, which ends their quiz or their self-paced work.

/** @import { Answer, Question } from "./live.js" */
import { element } from "../ui/dom.js";
import { panel } from "../ui/form.js";

/** @typedef {{answers: Answer[], questions?: Question[], unfinished?: string[]}} Work Each question goes with an answer. */

export class Summary {
  #list = element("ol", { class: "list", "aria-label": "Your answers" });
  /** @type {Work | undefined} */
  #drawn;

  element = panel("Your answers", this.#list);

  /** @param {Work | undefined} work If it has no answers, the summary is hidden. */
  show(work) {
    this.element.hidden = !work?.answers.length;
    if (!work || JSON.stringify(work) === JSON.stringify(this.#drawn)) return;
    this.#drawn = work;
    this.#list.replaceChildren(...work.answers.map((answer, index) => row(answer, work.questions?.[index])));
  }
}

/**
 * @param {Answer} yours
 * @param {Question} [question]
 */
function row({ choice, correct }, question) {
  const { prompt = "", choices = [], answer } = question ?? {};
  /** @type {(label: string, index: number) => HTMLElement} */
  const line = (label, index) => element("small", {}, label, element("bdi", {}, choices[index] ?? ""));
  const correction = correct || answer === undefined ? "" : line("Right answer: ", answer);
  return element(
    "li",
    {},
    markOf(correct),
    element("span", { class: "grow" }, element("bdi", {}, prompt), line("You chose: ", choice), correction),
  );
}

/**
 * Returns a tick or a cross, which a screen reader names.
 * @param {boolean | undefined} correct Undefined for an answer that has not been marked yet.
 */
export function markOf(correct) {
  const [mark, sign, label] = correct === undefined ? ["sent", "…", "Answered"] : correct ? RIGHT : WRONG;
  return element("span", { class: "mark", "data-mark": mark, role: "img", "aria-label": label }, sign);
}

const RIGHT = /** @type {const} */ (["right", "✓", "Right"]);
const WRONG = /** @type {const} */ (["wrong", "✗", "Wrong"]);
