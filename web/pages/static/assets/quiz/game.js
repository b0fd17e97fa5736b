// One player's quiz: the hosted question or a self-paced one, their answer, and what to tell them.

/** @import { Settings } from "../../client.js" */
/** @import { Identity } from "./identity.js" */
/** @import { Answer, Question } from "./live.js" */
import { Client, Outage, Refusal } from "../../client.js";
import { backOff } from "../client/errors.js";
import { element, setAttribute, setText } from "../ui/dom.js";
import { button, Outcome } from "../ui/form.js";
import { formatCount } from "../ui/format.js";
import { formatPoints } from "../ui/score.js";
import { QuestionView } from "./question.js";
import { board, roundKey, watchQuiz } from "./live.js";

/** @typedef {{question: Question, yours?: Answer, checked?: boolean}} Current `checked` means that the server has said whether the player answered. */

const LEADERS = 5;
/** The server sends no frame for a new self-paced question, so they are polled. */
const UNFINISHED_POLL_MS = 30_000;

export class Game {
  #me;
  #client;
  #onTokenRejected;
  /** @type {Current | undefined} */
  #current;
  /** @type {string[]} */
  #unfinished = [];
  #poll;
  #stopped = false;

  #headline = element("strong");
  #detail = element("span");
  #message = element("p", { class: "quiz-message", "aria-live": "polite" }, this.#headline, this.#detail);
  #outcome = new Outcome();
  #question = new QuestionView((choice) => this.#outcome.run(() => this.#answer(choice)));
  #next = button("Next question", () => this.#outcome.run(() => this.#startSelfPaced()), { class: "primary" });
  #live = watchQuiz({
    onQuestion: (question) => this.#onQuestion(question),
    onConnect: () => void this.#listUnfinished(),
    onView: ({ refusal }) => this.#checkToken(refusal),
  });

  status = this.#live.status;
  elements = [this.#message, this.#question.element, this.#outcome.element, this.#next, this.#live.standings];

  /**
   * @param {Identity} me
   * @param {() => void} onTokenRejected Called when the server no longer takes the token.
   */
  constructor(me, onTokenRejected) {
    this.#me = me;
    this.#onTokenRejected = onTokenRejected;
    this.#client = new Client({ token: me.token });
    this.#live.standings.setAttribute("token", me.token);
    this.#live.standings.setAttribute("me", me.player);
    this.#live.standings.setAttribute("limit", `${LEADERS}`);
    this.#poll = setInterval(() => document.hidden || this.#listUnfinished(), UNFINISHED_POLL_MS);
    this.#draw();
  }

  stop() {
    this.#stopped = true;
    this.#current = undefined;
    clearInterval(this.#poll);
    this.#draw();
  }

  /** @param {Question | undefined} question */
  #onQuestion(question) {
    const current = this.#current;
    // Only an open hosted question interrupts a self-paced one.
    if (current && !current.question.hosted && question?.state !== "open") return;
    this.#current =
      question && (roundKey(question) === roundKey(current?.question) ? { ...current, question } : { question });
    this.#outcome.show("");
    this.#draw();
    if (!question) void this.#listUnfinished();
    else if (question.state !== "closing") void this.#loadAnswer(question);
  }

  /**
   * Fetches the answer that the player may have given before a reload. It retries during an outage.
   * @param {Question} question
   */
  async #loadAnswer(question) {
    for (let failures = 0; roundKey(question) === roundKey(this.#current?.question); failures++) {
      try {
        return this.#recordAnswer(question, (await this.#call("GET", ["questions", question.id])).yours);
      } catch (error) {
        if (!(error instanceof Outage)) return; // The question has gone, and a frame will say so.
        await backOff(failures, error.waitMs);
      }
    }
  }

  /**
   * Stores the player's answer. Replies can arrive out of order, so it ignores one that is older or for another
   * question.
   * @param {Question} question
   * @param {Answer | undefined} yours
   */
  #recordAnswer(question, yours) {
    const current = this.#current;
    if (!current || roundKey(question) !== roundKey(current.question)) return;
    if (progressOf(yours) >= progressOf(current.yours)) current.yours = yours;
    current.checked = true;
    if (yours?.attempts_left === 0) this.#unfinished = this.#unfinished.filter((id) => id !== question.id);
    this.#draw();
  }

  /** @param {number} choice */
  async #answer(choice) {
    const question = this.#current?.question;
    if (!question) return;
    try {
      this.#recordAnswer(question, await this.#call("POST", ["questions", question.id, "answers"], { choice }));
    } catch (error) {
      // The answer may have counted although its reply was lost, or the player may have answered in another tab.
      void this.#loadAnswer(question);
      const code = error instanceof Refusal && error.code;
      if (code === "already_answered") return;
      if (code === "closed" && question.hosted)
        return this.#outcome.show("Too late: the question has closed.", "failed");
      if (code === "question_not_found") this.#current = undefined;
      this.#draw();
      throw error;
    }
  }

  /** Runs only when the player asks, because fetching a self-paced question starts its clock. */
  async #startSelfPaced() {
    await this.#listUnfinished();
    const [id] = this.#unfinished;
    if (!id) return;
    const { yours, ...question } = await this.#call("GET", ["questions", id]);
    if (!this.#isAsking) this.#current = { question, yours, checked: true };
    this.#draw();
  }

  async #listUnfinished() {
    const reply = await this.#call("GET", ["players", this.#me.player, "answers"]).catch(() => undefined);
    if (reply) this.#unfinished = reply.unfinished ?? [];
    this.#draw();
  }

  /** @type {(method: string, path: string[], body?: object) => Promise<any>} */
  #call = (method, path, body) =>
    this.#client.call(method, ["boards", board, ...path], { body }).catch((error) => {
      this.#checkToken(error);
      throw error;
    });

  /** @param {unknown} error */
  #checkToken(error) {
    const rejected = error instanceof Refusal && ["unauthorized", "token_expired", "forbidden"].includes(error.code);
    if (rejected && !this.#stopped) this.#onTokenRejected();
  }

  get #isAsking() {
    const { question, yours } = this.#current ?? {};
    return question?.hosted ? question.state !== "closed" : Boolean(question) && yours?.attempts_left !== 0;
  }

  #draw() {
    const { question, yours } = this.#current ?? {};
    const settings = this.#live.settings();
    const [headline, detail] = this.#current ? describe(this.#current, settings) : describeWait(this.#unfinished.length);
    setText(this.#headline, headline);
    setText(this.#detail, detail);
    setAttribute(this.#message, "data-mark", yours?.correct === undefined ? "" : yours.correct ? "right" : "wrong");
    this.#question.show(question, settings, yours);
    setText(this.#next, question ? "Next question" : "Start");
    this.#next.hidden = this.#isAsking || this.#unfinished.length === 0;
    this.#live.standings.hidden = this.#isAsking;
  }
}

/** @param {Answer | undefined} answer */
function progressOf(answer) {
  return answer ? 2 * answer.attempts + Number(answer.correct !== undefined) : 0;
}

/**
 * @param {number} unfinished
 * @returns {[headline: string, detail: string]}
 */
function describeWait(unfinished) {
  if (unfinished === 0) return ["You’re in", "The next question will appear here."];
  return [`${formatCount(unfinished, "question")} for you`, "The clock starts when you see each one."];
}

/**
 * @param {Current} current
 * @param {Settings} [settings]
 * @returns {[headline: string, detail: string]}
 */
function describe({ question, yours, checked }, settings) {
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
