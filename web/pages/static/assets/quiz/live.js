// What the play and host pages share: their board, its live standings and question, and the server's clock.

/** @import { Frame } from "../../client.js" */
/** @import { BoardState } from "../element.js" */
import { backOff, Client, Outage } from "../../client.js";
import { BoardElement } from "../element.js";
import { showTitle } from "../ui/dom.js";
import { Status } from "../ui/status.js";

/**
 * @typedef {object} Question
 * @property {string} id
 * @property {string} prompt
 * @property {string[]} choices
 * @property {number} points
 * @property {number} attempts
 * @property {boolean} hosted
 * @property {"hidden" | "open" | "closing" | "closed"} state
 * @property {number} [answer]
 * @property {number[]} [answers] If several choices are right.
 * @property {number} [seconds]
 * @property {string} [opened_at]
 * @property {string} [closes_at]
 * @property {number} [answered]
 * @property {number[]} [counts]
 * @property {number} [refused]
 * @property {boolean} [finished] In a frame: the host has ended the quiz after this question.
 */

/**
 * @typedef {object} Answer
 * @property {string} question
 * @property {number} choice
 * @property {number} attempts
 * @property {number} attempts_left
 * @property {string} answered_at
 * @property {number} milliseconds
 * @property {boolean} [correct]
 * @property {number} [points]
 */

/** From `/b/{board}/play` or `/b/{board}/host`. */
export const board = location.pathname.split("/").at(-2) ?? "";

let clockOffsetMs = 0;

/** The server's current time. Countdowns use it, because this device's clock may be wrong. */
export const serverNow = () => Date.now() - clockOffsetMs;

async function syncClock() {
  const asked = Date.now();
  const { time } = await new Client().call("GET", ["server"]);
  clockOffsetMs = (asked + Date.now()) / 2 - Date.parse(time);
}

/**
 * Returns a <rankcast-board>, its status element, and functions that give what it shows. The board stays connected
 * while it is in the document, even if hidden.
 * @param {object} listeners
 * @param {(question: Question | undefined) => void} listeners.onQuestion Gets the hosted question, if any.
 * @param {() => void} listeners.onConnect
 * @param {(shown: BoardState) => void} listeners.onView
 */
export function watchQuiz({ onQuestion, onConnect, onView }) {
  const standings = new BoardElement();
  const status = new Status();
  let connected = false;
  /** @type {BoardState | undefined} */
  let view;
  /** @type {Question | undefined} */
  let announced;

  /** @param {Question | undefined} question */
  const announce = (question) => onQuestion((announced = question));

  /**
   * A question stays on screen through an outage. A new socket is not told when there is none, so this asks.
   * @param {Question} question
   */
  async function recheck(question) {
    for (let failures = 0; connected && announced === question; failures++) {
      try {
        const now = await standings.client.call("GET", ["boards", board, "questions", question.id]);
        if (announced === question && now.state !== question.state) announce(now.hosted ? now : undefined);
        return;
      } catch (error) {
        if (error instanceof Outage) await backOff(failures, error.waitMs);
        else if (announced === question) announce(undefined);
      }
    }
  }

  standings.setAttribute("board", board);
  standings.setAttribute("tiebreak", "milliseconds");
  standings.toggleAttribute("bare");
  standings.addEventListener("rankcast-frame", (event) => {
    const frame = /** @type {CustomEvent<Frame & Question>} */ (event).detail;
    if (frame.type === "question") announce(frame);
    if (frame.type === "reset") announce(undefined);
  });
  standings.addEventListener("rankcast-view", (event) => {
    const wasConnected = connected;
    view = /** @type {CustomEvent<BoardState>} */ (event).detail;
    connected = view.state === "live" || view.state === "stale";
    status.show(view.state);
    if (view.settings) showTitle(view.settings.title);
    if (view.refusal && announced) announce(undefined);
    if (connected && !wasConnected) {
      syncClock().catch(() => {}); // On a failure, the previous offset stays.
      if (announced) void recheck(announced);
      onConnect();
    }
    onView(view);
  });
  return { standings, status: status.element, settings: () => view?.settings, view: () => view };
}

/**
 * Returns a key that identifies one opening of a question.
 * @param {Question | undefined} question
 */
export function roundKey(question) {
  return question && `${question.id} ${question.opened_at}`;
}
