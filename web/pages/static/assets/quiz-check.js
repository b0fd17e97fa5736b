// Finds out whether a board is a quiz, whose tie-break is a time. A hosted question is announced to every viewer, but
// self-paced ones must be asked about.

/** @import { Client } from "../client.js" */
/** @import { BoardState } from "./element.js" */

export class QuizCheck {
  #client;
  #onChange;
  /** The latest board that was asked about. */
  #asked = "";

  /** The latest board that was found to be a quiz. */
  board = "";

  /**
   * @param {Client} client
   * @param {() => void} onChange
   */
  constructor(client, onChange) {
    this.#client = client;
    this.#onChange = onChange;
  }

  /** @param {string} board */
  confirm(board) {
    if (board === this.board) return;
    this.board = board;
    this.#onChange();
  }

  /**
   * Asks once a row has a tie-break that may be a time. The question that gave it exists by then.
   * @param {BoardState} shown
   */
  async ask({ board, settings, standings }) {
    const mayBeTimed = settings?.tiebreak === "asc" && standings?.entries.some(({ tiebreak }) => tiebreak);
    if (!mayBeTimed || board === this.board || board === this.#asked) return;
    this.#asked = board;
    const quiz = await this.#client.call("GET", ["boards", board, "quiz"]).catch(() => undefined);
    if (board !== this.#asked) return;
    if (!quiz) this.#asked = ""; // The next frame retries.
    else if (quiz.self_paced) this.confirm(board);
  }
}
