// The host's calls about questions. Their errors name no question by its id, and no call.

/** @import { Client, Settings } from "../../client.js" */
/** @import { CallOptions } from "../client/client.js" */
/** @import { Question } from "./live.js" */
import { Refusal } from "../../client.js";
import { MAX_DECIMALS } from "../ui/format.js";
import { plainFormatter } from "../ui/score.js";
import { board } from "./live.js";

/** The settings of a new quiz. Among equal scores the quicker player leads. */
export const QUIZ_SETTINGS = { public: true, guests: true, tiebreak: "asc", history: "all" };

/** @type {Record<string, string>} */
const REFUSALS = {
  question_not_found: "That question has been deleted.",
  question_open: "A question is still open. Close it first, under Present.",
  already_answered:
    "This question has been asked, so only its wording and its seconds can change. To change more, reset the board.",
};

/**
 * Calls a route of the page's board.
 * @param {Client} admin
 * @param {string} method
 * @param {string[]} path
 * @param {CallOptions} [options]
 */
export const callBoard = (admin, method, path, options) =>
  admin.call(method, ["boards", board, ...path], options).catch(inPlainWords);

/**
 * @param {unknown} error
 * @returns {never}
 */
export function inPlainWords(error) {
  if (!(error instanceof Refusal)) throw error;
  throw new Refusal(error.code, REFUSALS[error.code] ?? error.message.replace(/question "[\w-]+"/, "the question"));
}

/**
 * @param {Client} admin
 * @returns {Promise<Question[]>}
 */
export async function listQuestions(admin) {
  return (await callBoard(admin, "GET", ["questions"])).questions;
}

/**
 * @param {Client} admin
 * @param {Question} question
 * @returns {Promise<Question>}
 */
export const openQuestion = (admin, { id }) => callBoard(admin, "POST", ["questions", id, "open"]);

/**
 * Gives a board the decimals that some questions' points need.
 * @param {Client} admin
 * @param {string} name
 * @param {Pick<Question, "points">[]} questions
 */
export async function allowPoints(admin, name, questions) {
  const fractions = questions.map(({ points }) => plainFormatter(undefined)(`${points}`).split(".")[1] ?? "");
  const decimals = Math.min(MAX_DECIMALS, Math.max(0, ...fractions.map(({ length }) => length)));
  if (decimals === 0 || decimals <= (await admin.settings(name)).decimals) return;
  try {
    /** @type {Settings & {settling?: boolean}} */
    let settings = await admin.call("PUT", ["boards", name], { body: { decimals } });
    // A board that keeps every score takes the change once it has ranked them again.
    while (settings.settling) {
      await new Promise((resolve) => setTimeout(resolve, 250));
      settings = await admin.settings(name);
    }
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== "board_has_scores") throw error;
    const message = "The board already has scores with fewer decimals. Round the points, or reset the board first.";
    throw new Refusal(error.code, message);
  }
}
