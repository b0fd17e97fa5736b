// One player's calls to the server. It notices when the player has been renamed or removed.

/** @import { CallOptions } from "../client/client.js" */
/** @import { Identity } from "./identity.js" */
/** @import { Answer, Question } from "./live.js" */
/** @import { Work } from "./summary.js" */
import { backOff, Client, Outage, Refusal } from "../../client.js";
import { enterLobby } from "./identity.js";
import { board } from "./live.js";

/** @typedef {{onName: (name?: string) => void, onRemoved: (reason: string) => void}} PlayerListeners */

/** How long the first try at sending an answer may take. Each later one gets this much more, up to four times as much. */
const SEND_TIMEOUT_MS = 2_500;

const EXPIRED = "Your place in this quiz has run out. Join again to carry on.";
const REMOVED = "The host has started the quiz afresh, or removed your name. Join again to carry on.";

export class PlayerAPI {
  #me;
  #client;
  #listeners;
  #stopped = false;
  /** Whether a player who came by a link has been put in the lobby. A guest was, on joining. */
  #entered = false;

  /**
   * @param {Identity} me
   * @param {PlayerListeners} listeners
   */
  constructor(me, listeners) {
    this.#me = me;
    this.#client = new Client({ token: me.token });
    this.#listeners = listeners;
  }

  /** No listener is called after this. */
  stop() {
    this.#stopped = true;
  }

  /**
   * Asks for the player's name, and whether they are still in the quiz.
   * @param {boolean} [afterReset] If so, a player who came by a link enters the lobby again.
   */
  async checkIn(afterReset) {
    if (afterReset) this.#entered = false;
    try {
      const enters = !this.#me.isGuest && !this.#entered;
      const { name } = await (enters ? enterLobby(this.#me) : this.#call("GET", ["quiz", "lobby", this.#me.player]));
      this.#entered = true;
      if (!this.#stopped) this.#listeners.onName(name);
    } catch (error) {
      this.notice(error); // The next check tries again.
    }
  }

  /** @returns {Promise<Work>} */
  work() {
    return this.#call("GET", ["players", this.#me.player, "answers"], { query: { questions: true } });
  }

  /**
   * Fetches a question, which starts the clock of a self-paced one.
   * @param {string} id
   * @returns {Promise<Question & {yours?: Answer}>}
   */
  question(id) {
    return this.#call("GET", ["questions", id], { query: { joined: this.#me.isGuest } });
  }

  /**
   * Sends an answer until the server replies. Every try has the attempt's number, so it counts once.
   * @param {string} id
   * @param {{choice: number, attempt: number}} body
   * @param {AbortSignal} cancel
   * @returns {Promise<Answer | undefined>} Undefined if it was cancelled.
   */
  async answer(id, body, cancel) {
    for (let failures = 0; !cancel.aborted; failures++) {
      const request = new AbortController();
      const abort = () => request.abort();
      const timeout = setTimeout(abort, SEND_TIMEOUT_MS * Math.min(failures + 1, 4));
      cancel.addEventListener("abort", abort, { signal: request.signal });
      try {
        const options = { body, query: { joined: this.#me.isGuest }, signal: request.signal };
        return await this.#call("POST", ["questions", id, "answers"], options);
      } catch (error) {
        if (!(error instanceof Outage)) throw error;
        await backOff(Math.min(failures, 1), error.waitMs); // The countdown leaves no time for long waits.
      } finally {
        clearTimeout(timeout);
      }
    }
    return undefined;
  }

  /**
   * Tells the listener if an error means that the player must join again.
   * @param {unknown} error
   */
  notice(error) {
    if (this.#stopped || !(error instanceof Refusal)) return;
    if (["unauthorized", "token_expired", "forbidden"].includes(error.code)) this.#listeners.onRemoved(EXPIRED);
    else if (error.code === "player_not_found" && this.#me.isGuest) this.#listeners.onRemoved(REMOVED);
  }

  /** @type {(method: string, path: string[], options?: CallOptions) => Promise<any>} */
  #call = (method, path, options) =>
    this.#client.call(method, ["boards", board, ...path], options).catch((error) => {
      this.notice(error);
      throw error;
    });
}
