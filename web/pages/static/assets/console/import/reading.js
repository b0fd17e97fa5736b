// Settles how one file is read: its sheet, its columns, and the answers to what is ambiguous. After each change it
// has the file checked again. Another file gets another FileReading, so no choice carries over.

/** @import { Query, Settings } from "../../../client.js" */
/** @import { Description } from "./api.js" */
import { Outage, Refusal } from "../../../client.js";
import { element } from "../../ui/dom.js";
import { actions, button, field, note, select } from "../../ui/form.js";
import { ColumnPicker } from "./columns.js";
import { ABOUT_COLUMNS, explainFile } from "./wording.js";

/** @typedef {{topic: string, meaning: string, query: Query}} Answer It replaces any other on the same topic. */
/** @typedef {{parameter: string, value: string, meaning: string}} Choice */
/** @typedef {{file: File, sheet?: string, map?: string[], answers: Answer[]}} Choices */

/**
 * @typedef {object} Verdict What a check found: a question, or else a result to show.
 * @property {Description} [file]
 * @property {string} [question]
 * @property {Answer[]} [answers] Those that the question offers.
 * @property {(Node | string)[]} [result]
 */

/**
 * @param {Refusal} refusal
 * @returns {Verdict}
 */
export function questionOf(refusal) {
  /** @type {Choice[]} */
  const choices = refusal.reply?.choices ?? [];
  const answers = choices.map(({ parameter, value, meaning }) => ({
    topic: parameter === "ignore" ? `ignore ${value}` : parameter,
    meaning: meaning.replaceAll("'", "’"),
    query: { [parameter]: value },
  }));
  return { file: refusal.reply?.file, question: explainFile(refusal), answers };
}

export class FileReading {
  #check;
  #columns;
  #checking = new AbortController();
  #sheets = element("div", { hidden: "" });
  #answered = element("ul", { class: "list", "aria-label": "Your answers" });
  #question = element("div", { class: "stack", tabindex: "-1", "aria-live": "polite" });
  #result = element("div", { class: "stack" });

  /** Called when a check begins, from which moment the last result no longer holds. */
  onCheck = () => {};

  /**
   * @param {Choices} choices
   * @param {Settings | undefined} settings
   * @param {(query: Query, signal: AbortSignal) => Promise<Verdict>} check
   */
  constructor(choices, settings, check) {
    this.choices = choices;
    this.#check = check;
    this.#columns = new ColumnPicker(settings, () => this.#useColumns());
    const name = element("h3", {}, element("bdi", {}, choices.file.name));
    const parts = [name, this.#sheets, this.#answered, this.#question, this.#columns.element, this.#result];
    this.element = element("div", { class: "stack reading" }, ...parts);
  }

  /** @returns {Query} */
  get query() {
    const { sheet, map, answers } = this.choices;
    const ignore = answers.flatMap(({ query }) => query.ignore ?? []);
    return Object.assign({ sheet, map }, ...answers.map(({ query }) => query), { ignore });
  }

  /** Checks the file as it is now read, and shows the verdict. */
  async check() {
    const signal = this.#begin(note("Reading the file…"));
    try {
      const verdict = await this.#check(this.query, signal);
      if (!signal.aborted) this.#show(verdict);
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof Outage)) throw error;
      if (!signal.aborted) this.#showFailure(error);
    }
  }

  /** Abandons any check that is under way. */
  stop() {
    this.#checking.abort();
  }

  /** @param {Answer} answer */
  answer(answer) {
    this.#setAnswers([...this.choices.answers.filter(({ topic }) => topic !== answer.topic), answer]);
  }

  /** @param {string[]} map */
  useMap(map) {
    this.choices.map = map;
    this.#setAnswers(this.choices.answers);
  }

  /** @param {Answer[]} answers */
  #setAnswers(answers) {
    this.choices.answers = answers;
    this.#question.focus(); // The button that had the focus is about to go.
    void this.check();
  }

  /** @param {Node} message */
  #begin(message) {
    this.stop();
    this.#checking = new AbortController();
    this.#question.replaceChildren(message);
    this.#result.replaceChildren();
    this.#answered.replaceChildren(
      ...this.choices.answers.map((answer) => {
        const drop = () => this.#setAnswers(this.choices.answers.filter((other) => other !== answer));
        const change = button("Change", drop, { "aria-label": `Change “${answer.meaning}”` });
        return element("li", {}, element("span", { class: "grow" }, answer.meaning), change);
      }),
    );
    this.onCheck();
    return this.#checking.signal;
  }

  #useColumns() {
    const { map, missing } = this.#columns;
    this.choices.map = map;
    if (missing) this.#begin(element("p", { class: "warning" }, missing));
    else void this.check();
  }

  /** @param {Verdict} verdict */
  #show({ file, question, answers = [], result = [] }) {
    if (file) this.#showSheets(file);
    this.#columns.show(file);
    this.#question.replaceChildren(question ? element("p", { class: "warning" }, question) : "");
    const buttons = answers.map((answer) => button(answer.meaning, () => this.answer(answer)));
    if (buttons.length > 0) this.#question.append(actions(...buttons));
    this.#result.replaceChildren(...result);
  }

  /** @param {Refusal | Outage} error */
  #showFailure(error) {
    if (error instanceof Outage || !error.reply?.file) {
      const failure = element("p", { class: "outcome", "data-kind": "failed" }, explainFile(error));
      const retry = error instanceof Outage ? actions(button("Try again", () => this.check())) : "";
      return this.#question.replaceChildren(failure, retry);
    }
    this.#show(questionOf(error));
    if (!ABOUT_COLUMNS.test(error.message)) return;
    const accept = () => {
      this.#question.focus();
      this.#useColumns();
    };
    this.#result.append(actions(button("Use these columns", accept, { class: "primary" })));
  }

  /** @param {Description} description */
  #showSheets({ sheets = [], sheet = "" }) {
    if (sheets.length < 2 || !this.#sheets.hidden) return;
    const control = select(sheet, {});
    control.append(...sheets.map((name) => new Option(name, name, false, name === sheet)));
    // A sheet that is named becomes part of the import's id. The default is left unnamed, so that it has only one id.
    const unnamed = this.choices.sheet ? undefined : sheet;
    control.onchange = () => {
      const chosen = control.value === unnamed ? undefined : control.value;
      this.choices = { file: this.choices.file, sheet: chosen, answers: [] };
      this.#columns.show();
      void this.check();
    };
    this.#sheets.append(field("Sheet", control));
    this.#sheets.hidden = false;
  }
}
