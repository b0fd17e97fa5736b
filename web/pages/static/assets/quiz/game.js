// One player's quiz: the hosted question or a self-paced one, their answer, and which screen to show.

/** @import { BoardState } from "../element.js" */
/** @import { Identity } from "./identity.js" */
/** @import { Answer, Question } from "./live.js" */
/** @import { PlayerListeners } from "./player-api.js" */
/** @import { Work } from "./summary.js" */
/** @import { Message } from "./wording.js" */
import { backOff, Outage, Refusal } from "../../client.js";
import { element, setAttribute, setText } from "../ui/dom.js";
import { button, Outcome } from "../ui/form.js";
import { roundKey, watchQuiz } from "./live.js";
import { PlayerAPI } from "./player-api.js";
import { QuestionView } from "./question.js";
import { Summary } from "./summary.js";
import { describeAnswers, describePlace, describeQuestion, describeWait } from "./wording.js";

/**
 * @typedef {object} Current
 * @property {Question} question
 * @property {Answer} [yours]
 * @property {boolean} [checked] The server has said whether the player answered.
 * @property {boolean} [asked] This page has shown the question while it took answers.
 * @property {{choice: number, cancel: AbortController}} [sending]
 */

const LEADERS = 5;
/** The server sends no frame for a new self-paced question, or when a player who has no score is renamed or removed. */
const POLL_MS = 30_000;
const LOBBY_POLL_MS = 4_000;

/** @type {Record<string, string>} */
const REFUSALS = {
  closed: "Too late: the question has closed.",
  question_not_found: "The host has taken that question away.",
};

export class Game {
  #api;
  /** @type {Current | undefined} */
  #current;
  /** @type {Work | undefined} */
  #work;
  #workLoads = 0;
  /** The player's name and place as the socket last gave them. */
  #ownRow = "";
  #timers;
  #stopped = new AbortController();

  #headline = element("strong");
  #detail = element("span");
  #outcome = new Outcome();
  #question = new QuestionView((choice) => void this.#answer(choice));
  #summary = new Summary();
  #next = button("", () => this.#outcome.run(() => this.#goOn()), { class: "primary" });
  #message = element(
    "div",
    { class: "quiz-message" },
    element("p", { "aria-live": "polite" }, this.#headline, this.#detail),
    this.#question.timer,
    this.#next,
  );
  #live = watchQuiz({
    onQuestion: (question) => this.#onQuestion(question),
    onConnect: () => {
      this.#outcome.show("");
      this.#refresh();
    },
    onView: (view) => this.#onView(view),
  });

  status = this.#live.status;
  elements = [this.#message, this.#outcome.element, this.#question.element, this.#live.standings, this.#summary.element];

  /**
   * @param {Identity} me
   * @param {PlayerListeners} listeners
   */
  constructor(me, listeners) {
    this.#api = new PlayerAPI(me, listeners);
    this.#live.standings.setAttribute("token", me.token);
    this.#live.standings.setAttribute("me", me.player);
    this.#live.standings.setAttribute("limit", `${LEADERS}`);
    this.#timers = [
      setInterval(() => document.hidden || this.#refresh(), POLL_MS),
      setInterval(() => document.hidden || this.#isAsking || this.#hasPlace || this.#api.checkIn(), LOBBY_POLL_MS),
    ];
    addEventListener("resize", () => this.#question.fit(), { signal: this.#stopped.signal });
    this.#draw();
  }

  stop() {
    this.#stopped.abort();
    this.#api.stop();
    this.#timers.forEach(clearInterval);
    this.#setCurrent(undefined);
  }

  #refresh() {
    void this.#api.checkIn();
    this.#loadWork().catch(() => {}); // The status shows outages.
  }

  /** @param {BoardState} view */
  #onView({ refusal, me, standings }) {
    this.#api.notice(refusal);
    /** @type {{player?: string, name?: string}} */
    const { name } = standings?.entries.find(({ player }) => player === me?.player) ?? me ?? {};
    const ownRow = JSON.stringify([name, Boolean(me?.rank)]);
    if (me && this.#ownRow && ownRow !== this.#ownRow) void this.#api.checkIn();
    if (me) this.#ownRow = ownRow;
    if (!this.#isAsking) this.#draw();
  }

  /** @param {Current | undefined} current */
  #setCurrent(current) {
    this.#current?.sending?.cancel.abort();
    this.#current = current;
    this.#outcome.show("");
    this.#draw();
  }

  /** @param {Question | undefined} question */
  #onQuestion(question) {
    if (!question) void this.#api.checkIn(true);
    if (!question || question.finished) this.#loadWork().catch(() => {});
    const current = this.#current;
    // Only an open hosted question interrupts a self-paced one.
    if (current && !current.question.hosted && question?.state !== "open") return;
    if (!question) return this.#setCurrent(undefined);
    if (current && roundKey(question) === roundKey(current.question)) {
      current.question = question;
      this.#draw();
    } else this.#setCurrent({ question, asked: question.state === "open" });
    if (question.state !== "closing") void this.#loadAnswer(this.#current);
  }

  /**
   * Fetches the answer that the player may have given before a reload or in another tab. It retries during an outage.
   * @param {Current | undefined} current
   */
  async #loadAnswer(current) {
    for (let failures = 0; current && current === this.#current; failures++) {
      try {
        return this.#recordAnswer(current, (await this.#api.question(current.question.id)).yours);
      } catch (error) {
        if (!(error instanceof Outage)) return; // The question has gone, and a frame will say so.
        await backOff(failures, error.waitMs);
      }
    }
  }

  /**
   * Stores the player's answer. Replies can arrive out of order, so it ignores an older one.
   * @param {Current} current
   * @param {Answer | undefined} yours
   */
  #recordAnswer(current, yours) {
    if (progressOf(yours) >= progressOf(current.yours)) current.yours = yours;
    current.checked = true;
    this.#draw();
  }

  /**
   * Sends a choice. A later tap takes the place of one that is still on its way.
   * @param {number} choice
   */
  async #answer(choice) {
    const current = this.#current;
    if (!current) return;
    const { id, hosted } = current.question;
    const attempt = (current.yours?.attempts ?? 0) + 1;
    const cancel = new AbortController();
    current.sending?.cancel.abort();
    current.sending = { choice, cancel };
    this.#outcome.show("");
    this.#draw();
    try {
      this.#recordAnswer(current, await this.#api.answer(id, { choice, attempt }, cancel.signal));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // An earlier tap may have counted although its reply was lost, or the player may have answered in another tab.
      await this.#loadAnswer(current);
      if (cancel.signal.aborted) return;
      if (error.code === "already_answered") {
        const { attempts = 0, attempts_left, choice: counted } = current.yours ?? {};
        if (hosted && attempts >= attempt && attempts_left && counted !== choice) void this.#answer(choice);
      } else {
        if (error.code === "question_not_found") this.#setCurrent(undefined);
        const refusal = REFUSALS[error.code] ?? "That answer was not taken. Tell the host.";
        this.#outcome.show(refusal, "failed");
      }
    } finally {
      if (current.sending?.cancel === cancel) current.sending = undefined;
      this.#draw();
    }
  }

  /** Shows the next self-paced question, or the summary. It runs only on a press, as it starts the question's clock. */
  async #goOn() {
    await this.#loadWork();
    const [id] = this.#unfinished;
    const { yours, ...question } = id ? await this.#api.question(id) : {};
    if (this.#isAsking) return;
    this.#setCurrent(id ? { question: /** @type {Question} */ (question), yours, checked: true, asked: true } : undefined);
  }

  async #loadWork() {
    const load = ++this.#workLoads;
    const work = await this.#api.work();
    if (load === this.#workLoads) this.#work = work;
    this.#draw();
  }

  get #unfinished() {
    const { question, yours } = this.#current ?? {};
    return (this.#work?.unfinished ?? []).filter((id) => id !== question?.id || yours?.attempts_left !== 0);
  }

  get #hasPlace() {
    return Boolean(this.#live.view()?.me?.rank);
  }

  get #isAsking() {
    const { question, yours } = this.#current ?? {};
    return question?.hosted ? question.state !== "closed" : Boolean(question) && yours?.attempts_left !== 0;
  }

  /** Whether the last thing that the player answered was self-paced. */
  get #workedAlone() {
    const times = this.#work?.answers.map(({ answered_at }) => Date.parse(answered_at)) ?? [];
    return this.#work?.questions?.[times.indexOf(Math.max(...times))]?.hosted === false;
  }

  /** A question that closed before the player came is shown only if they answered it, and have done nothing since. */
  get #screen() {
    const { question, yours, asked } = this.#current ?? {};
    const hasOwnWork = this.#unfinished.length > 0 || this.#workedAlone;
    if (question?.finished && (asked || (this.#work && !hasOwnWork))) return "ending";
    if (asked || this.#isAsking || (yours && this.#work && !hasOwnWork)) return "question";
    return this.#workedAlone && this.#unfinished.length === 0 ? "summary" : "waiting";
  }

  /** @returns {Message} */
  #describe() {
    const [screen, current, settings] = [this.#screen, this.#current, this.#live.settings()];
    if (screen === "question" && current?.sending) return ["Sending…", "Your answer is on its way."];
    if (screen === "question" && current) return describeQuestion(current, settings);
    if (screen === "waiting") return describeWait(this.#unfinished.length);
    const totals = describeAnswers(this.#work?.answers ?? [], settings);
    return [screen === "ending" ? describePlace(this.#live.view()) : "All done", totals];
  }

  #draw() {
    const screen = this.#screen;
    const { question, yours, sending } = (screen === "question" && this.#current) || {};
    const [headline, detail] = this.#describe();
    const [isSelfPaced, hasMore] = [question?.hosted === false, this.#unfinished.length > 0];
    setText(this.#headline, headline);
    setText(this.#detail, detail);
    const correct = sending ? undefined : yours?.correct;
    setAttribute(this.#message, "data-mark", correct === undefined ? "" : correct ? "right" : "wrong");
    setText(this.#next, !hasMore ? "Finish" : isSelfPaced ? "Next question" : "Start");
    this.#next.hidden = this.#isAsking || !(hasMore || isSelfPaced);
    this.#live.standings.hidden = this.#isAsking;
    this.#summary.show(screen === "ending" || screen === "summary" ? this.#work : undefined);
    this.#question.show(question, this.#live.settings(), yours, sending?.choice);
    this.#question.fit();
  }
}

/** @param {Answer | undefined} answer */
function progressOf(answer) {
  return answer ? 2 * answer.attempts + Number(answer.correct !== undefined) : 0;
}
