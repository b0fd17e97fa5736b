// What the play and host pages share: their board, its live standings and question, and the server's clock.

/** @import { Frame } from "../../client.js" */
/** @import { BoardState } from "../element.js" */
import { Client } from "../../client.js";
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
 */

/** @typedef {{choice: number, attempts: number, attempts_left: number, correct?: boolean, points?: number}} Answer */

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
 * Returns a <rankcast-board>, its status element, and a function that gives the board's latest settings. The board stays
 * connected while it is in the document, even if hidden.
 * @param {object} listeners
 * @param {(question: Question | undefined) => void} listeners.onQuestion Gets the hosted question, if any.
 * @param {() => void} listeners.onConnect
 * @param {(shown: BoardState) => void} listeners.onView
 */
export function watchQuiz({ onQuestion, onConnect, onView }) {
  const standings = new BoardElement();
  const status = new Status();
  let wasConnected = false;
  /** @type {BoardState["settings"]} */
  let settings;
  standings.setAttribute("board", board);
  standings.toggleAttribute("bare");
  standings.addEventListener("rankcast-frame", (event) => {
    const frame = /** @type {CustomEvent<Frame & Question>} */ (event).detail;
    if (frame.type === "question") onQuestion(frame);
    if (frame.type === "reset") onQuestion(undefined);
  });
  standings.addEventListener("rankcast-view", (event) => {
    const shown = /** @type {CustomEvent<BoardState>} */ (event).detail;
    const connected = shown.state === "live" || shown.state === "stale";
    settings = shown.settings;
    status.show(shown.state);
    if (shown.settings) showTitle(shown.settings.title);
    // Clear the question on a disconnect: a new socket is not told when there is none.
    if (wasConnected && !connected) onQuestion(undefined);
    if (connected && !wasConnected) {
      syncClock().catch(() => {}); // On a failure, the previous offset stays.
      onConnect();
    }
    wasConnected = connected;
    onView(shown);
  });
  return { standings, status: status.element, settings: () => settings };
}

/**
 * Returns a key that identifies one opening of a question.
 * @param {Question | undefined} question
 */
export function roundKey(question) {
  return question && `${question.id} ${question.opened_at}`;
}
