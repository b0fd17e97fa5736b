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

/** The time on the server, which ends each countdown whatever this device's clock says. */
export const serverNow = () => Date.now() - clockOffsetMs;

async function syncClock() {
  const asked = Date.now();
  const { time } = await new Client().call("GET", ["server"]);
  clockOffsetMs = (asked + Date.now()) / 2 - Date.parse(time);
}

/**
 * Returns the board's standings, which are live while they are in the document, hidden or not, and their status.
 * @param {object} listeners
 * @param {(question: Question | undefined) => void} listeners.onQuestion Gets the hosted question, or that there is none.
 * @param {() => void} listeners.onConnect
 * @param {(shown: BoardState) => void} listeners.onView
 */
export function watchQuiz({ onQuestion, onConnect, onView }) {
  const standings = new BoardElement();
  const status = new Status();
  let wasConnected = false;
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
    status.show(shown.state);
    if (shown.settings) showTitle(shown.settings.title);
    // A new socket is sent the question if there is one, and nothing if there is none.
    if (wasConnected && !connected) onQuestion(undefined);
    if (connected && !wasConnected) {
      syncClock().catch(() => {}); // The last reading stands until the next connection.
      onConnect();
    }
    wasConnected = connected;
    onView(shown);
  });
  return { standings, status: status.element };
}

/**
 * Tells one asking of a question from any other.
 * @param {Question | undefined} question
 */
export function roundKey(question) {
  return question && `${question.id} ${question.opened_at}`;
}
