// What a player's phone says at each stage of a quiz.

/** @import { Settings, View } from "../../client.js" */
/** @import { Answer, Question } from "./live.js" */
import { formatCount, formatInteger } from "../ui/format.js";
import { ordinal } from "../ui/ordinal.js";
import { formatPoints } from "../ui/score.js";

/** @typedef {[headline: string, detail: string]} Message */

/**
 * @param {{question: Question, yours?: Answer, checked?: boolean}} current
 * @param {Settings} [settings]
 * @returns {Message}
 */
export function describeQuestion({ question, yours, checked }, settings) {
  const left = formatCount(yours?.attempts_left ?? question.attempts, "attempt");
  if (yours?.correct && question.refused && question.points && !yours.points)
    return ["Right!", "But the board could not take your points."];
  if (yours?.correct) return ["Right!", `You win ${formatPoints(yours.points ?? 0, settings)}.`];
  if (yours?.correct === false)
    return ["Not this time", yours.attempts_left ? `${left} left.` : "No points for this one."];
  if (question.state === "closed" && checked && !yours) return ["Time’s up", "You did not answer this one."];
  if (question.state !== "open") return ["Time’s up", "Counting the answers…"];
  if (!yours) return ["Pick an answer", `You have ${left}.`];
  return ["Answer sent", yours.attempts_left ? `You can change it: ${left} left.` : "Wait for the verdict."];
}

/**
 * @param {number} unfinished
 * @returns {Message}
 */
export function describeWait(unfinished) {
  if (unfinished === 0) return ["You’re in", "The next question will appear here."];
  return [`${formatCount(unfinished, "question")} for you`, "The clock starts when you see each one."];
}

/**
 * Gives "2 of 3 right, for 20 points."
 * @param {Answer[]} answers
 * @param {Settings} [settings]
 */
export function describeAnswers(answers, settings) {
  if (answers.length === 0) return "You answered no questions.";
  const right = answers.filter(({ correct }) => correct).length;
  const points = answers.reduce((sum, answer) => sum + (answer.points ?? 0), 0);
  return `${formatInteger(right)} of ${formatCount(answers.length, "answer")} right, for ${formatPoints(points, settings)}.`;
}

/** @param {View} [view] */
export function describePlace({ me, standings } = { state: "connecting" }) {
  const rank = (standings?.entries.find(({ player }) => player === me?.player) ?? me)?.rank;
  if (!rank || !standings) return "The quiz has ended";
  return `You came ${ordinal(rank)} of ${formatInteger(standings.total)}`;
}
