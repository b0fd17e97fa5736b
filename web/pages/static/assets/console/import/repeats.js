// The questions about a file that may be an earlier import again: does it finish that, correct it, or count as well?

/** @import { Refusal, Settings } from "../../../client.js" */
/** @import { Import, Report } from "./api.js" */
/** @import { Answer, Verdict } from "./reading.js" */
import { formatCount, formatInteger } from "../../ui/format.js";
import { questionOf } from "./reading.js";
import { dateOf } from "./wording.js";

/** The topic of every answer here, since each rules out the others. */
export const PLAN = "plan";

/** How many earlier imports of one name are offered, newest first. */
const MAX_OFFERED = 3;

/** @type {Answer} */
export const REPLACE_ALL = { topic: PLAN, meaning: "Make these the board’s only scores", query: { mode: "replace" } };

/** @type {Answer} */
const ADD = { topic: PLAN, meaning: "Add them as new results", query: { mode: "append" } };

/**
 * The id lets the same scores count once more. It is chosen once, so a retry is still safe.
 * @returns {Answer}
 */
const countAgain = () => ({
  topic: PLAN,
  meaning: "Count them as new results",
  query: { mode: "append", id: crypto.getRandomValues(new Uint32Array(3)).join("-") },
});

export class Repeats {
  #keepsAll;
  #imports;
  #namesakes;

  /**
   * @param {Settings} settings
   * @param {Import[]} imports
   * @param {string} filename
   */
  constructor(settings, imports, filename) {
    this.#keepsAll = settings.history === "all";
    this.#imports = imports;
    this.#namesakes = imports.filter((earlier) => earlier.filename === filename && !earlier.backup);
  }

  /** @returns {Verdict | undefined} */
  unfinished() {
    const earlier = this.#namesakes.find(({ finished }) => !finished);
    if (!earlier) return undefined;
    const progress = `${formatInteger(earlier.done)} of ${formatCount(earlier.rows, "row")}`;
    // With its id alone, the server reads the file as it did before.
    const finish = { topic: PLAN, meaning: "Finish that import", query: { id: earlier.id } };
    return {
      question: `A file of this name was begun on ${dateOf(earlier)}, and is at ${progress}.`,
      answers: [finish, ...this.#corrections([earlier]), countAgain()],
    };
  }

  /**
   * @param {Report} report
   * @returns {Verdict}
   */
  sameFile(report) {
    return {
      file: report.file,
      question: `This very file was imported on ${dateOf(report)}, and has not been counted again. Are these new results all the same?`,
      answers: [countAgain()],
    };
  }

  /**
   * @param {Report} report
   * @returns {Verdict | undefined}
   */
  sameName({ file }) {
    const [newest] = this.#namesakes;
    if (!newest || file.backup) return undefined;
    const question = this.#keepsAll
      ? "Does this one replace it?"
      : "This board does not keep every score, so it cannot replace just that import. If you add a corrected file, its scores count twice.";
    return {
      file,
      question: `A file of this name was imported on ${dateOf(newest)}. ${question}`,
      answers: this.#keepsAll ? [...this.#corrections(this.#namesakes), ADD] : [ADD, REPLACE_ALL],
    };
  }

  /**
   * Returns the question for a refusal that is about the board's earlier scores.
   * @param {Refusal} refusal
   * @returns {Verdict | undefined}
   */
  refused(refusal) {
    const verdict = questionOf(refusal);
    const offered = verdict.answers?.map(({ query }) => query) ?? [];
    if (!offered.some(({ mode }) => mode)) return undefined;
    if (verdict.file?.backup) return { ...verdict, answers: [REPLACE_ALL] };
    const named = this.#imports.filter(({ id, backup }) => !backup && refusal.message.startsWith(`import "${id}"`));
    const add = offered.some((query) => "id" in query) ? countAgain() : ADD;
    return { ...verdict, answers: [add, ...this.#corrections(named[0] ? named : this.#namesakes), REPLACE_ALL] };
  }

  /**
   * @param {Import[]} imports
   * @returns {Answer[]}
   */
  #corrections(imports) {
    return imports.slice(0, this.#keepsAll ? MAX_OFFERED : 0).map((earlier) => ({
      topic: PLAN,
      meaning: `Replace the import of ${dateOf(earlier)} (${formatCount(earlier.rows, "score")})`,
      query: { replaces: earlier.id },
    }));
  }
}
