// Shows a question with its countdown, its choices and, once closed, the answer counts. Its styles are in question.css.

/** @import { Settings } from "../../client.js" */
/** @import { Answer, Question } from "./live.js" */
import { element, setAttribute, setText } from "../ui/dom.js";
import { formatFacts, formatInteger, formatPlayers } from "../ui/format.js";
import { formatPoints } from "../ui/score.js";
import { fitText } from "./fit.js";
import { roundKey, serverNow } from "./live.js";

const TICK_MS = 100;
const URGENT_MS = 5_000;

/** @param {number} index */
export const letterOf = (index) => String.fromCharCode("A".charCodeAt(0) + index);

export class QuestionView {
  #points = element("span");
  #timeBar = element("div", { class: "time-bar" });
  #prompt = element("h2", { dir: "auto", tabindex: "-1" });
  #list = element("ul", { class: "choices" });
  /** @type {Choice[]} */
  #choices = [];
  #drawn = "";
  #ticker = 0;
  #onChoose;
  #fitted = "";

  /** The seconds that are left. The page puts it where it stays in view. */
  timer = element("b", { role: "timer", hidden: "" });
  element = element(
    "section",
    { class: "panel question", hidden: "" },
    element("header", {}, this.#points),
    this.#timeBar,
    this.#prompt,
    this.#list,
  );

  /** @param {(choice: number) => void} [onChoose] If omitted, the choices are read-only. */
  constructor(onChoose) {
    this.#onChoose = onChoose;
  }

  /** Scales the text to the space that it has. The page calls this after each change of its layout. */
  fit() {
    const { offsetWidth, offsetTop } = this.element;
    const layout = `${[this.#drawn, this.element.dataset.state, offsetWidth, offsetTop, innerHeight]}`;
    if (offsetWidth > 0 && layout !== this.#fitted) fitText(this.element, "h2, .choice-text");
    this.#fitted = layout;
  }

  /**
   * @param {Question | undefined} question If undefined, the view is hidden.
   * @param {Settings | undefined} settings
   * @param {Answer} [yours]
   * @param {number} [sending] The choice that is on its way to the server.
   */
  show(question, settings, yours, sending) {
    clearInterval(this.#ticker);
    this.element.hidden = this.timer.hidden = !question;
    if (!question) return;
    this.element.dataset.state = yours?.correct === undefined ? question.state : "marked";

    // Reuse the buttons while the question is the same, so that they keep the focus.
    const wording = JSON.stringify([roundKey(question), question.prompt, question.choices]);
    if (wording !== this.#drawn) {
      this.#drawn = wording;
      this.#choices = question.choices.map((text, index) => new Choice(text, index, this.#onChoose));
      this.#list.replaceChildren(...this.#choices.map((choice) => choice.element));
      setText(this.#prompt, question.prompt);
      if (this.#onChoose) {
        this.#prompt.focus({ preventScroll: true });
        scrollTo(0, 0);
      }
    }
    setText(this.#points, formatPoints(question.points, settings));
    for (const choice of this.#choices) choice.show(question, yours, sending);

    const timed = question.state === "open" && Boolean(question.closes_at);
    this.timer.hidden = this.#timeBar.hidden = !timed;
    if (!timed) return;
    this.#ticker = setInterval(() => this.#tick(question), TICK_MS);
    this.#tick(question);
  }

  /** @param {Question} question */
  #tick({ opened_at = "", closes_at = "" }) {
    const total = Date.parse(closes_at) - Date.parse(opened_at);
    const left = Math.min(total, Math.max(0, Date.parse(closes_at) - serverNow()));
    setText(this.timer, `${Math.ceil(left / 1000)} s`);
    this.timer.classList.toggle("urgent", left <= URGENT_MS);
    this.#timeBar.style.setProperty("--share", `${left / total}`);
  }
}

class Choice {
  #index;
  #tag = element("small");
  #count = element("b");
  #box;

  /**
   * @param {string} text
   * @param {number} index
   * @param {(choice: number) => void} [onChoose]
   */
  constructor(text, index, onChoose) {
    const letter = element("span", { class: "badge" }, letterOf(index));
    const label = element("span", { class: "choice-text" }, element("bdi", {}, text), this.#tag);
    this.#index = index;
    this.#box = element(onChoose ? "button" : "div", { class: "choice" }, letter, label, this.#count);
    // The second click of a double one may land here, when the first was on the button that showed the question.
    this.#box.onclick = ({ detail }) => this.#box.ariaDisabled || detail > 1 || onChoose?.(index);
    this.element = element("li", {}, this.#box);
  }

  /**
   * @param {Question} question
   * @param {Answer} [yours]
   * @param {number} [sending]
   */
  show({ state, answer, answers = [answer ?? -1], answered, counts }, yours, sending) {
    const closed = state === "closed";
    const mine = (sending ?? yours?.choice) === this.#index;
    const correct = mine && sending === undefined ? yours?.correct : undefined;
    const right = closed ? answers.includes(this.#index) : correct;
    const verdict = right ? "right" : correct === false ? "wrong" : undefined;
    const count = closed ? counts?.[this.#index] : undefined;
    const whose = sending === undefined ? "Your answer" : "Sending…";
    const tags = [mine && whose, verdict && { right: "✓ Right", wrong: "✗ Wrong" }[verdict]];

    setAttribute(this.#box, "data-mark", verdict ?? (mine ? "chosen" : undefined));
    // Unlike `disabled`, this keeps the focus. A second press on the same choice would only spend an attempt.
    if (this.#box instanceof HTMLButtonElement) {
      this.#box.ariaDisabled = state !== "open" || mine || yours?.attempts_left === 0 ? "true" : null;
    }
    this.#box.style.setProperty("--share", `${count && answered ? count / answered : 0}`);
    setText(this.#tag, formatFacts(...tags));
    setText(this.#count, count === undefined ? "" : formatInteger(count));
    setAttribute(this.#count, "title", count === undefined ? "" : formatPlayers(count));
  }
}
