// Keeps one view of a board current through restarts, dead links and refusals.

/** @import { Client, Query, Settings, Standings } from "./api.js" */
import { parseReply, Refusal } from "./api.js";
import { applyFrame } from "./frames.js";

/**
 * @typedef {object} View
 * @property {"connecting" | "live" | "stale" | "reconnecting" | "refused"} state Live only after a snapshot.
 * @property {Settings} [settings] May be absent beside standings, while the server cannot reach its store.
 * @property {Standings} [standings] The newest known. They outlast an outage, but not a refusal.
 * @property {number} [behindSince] The `Date.now()` from which the standings may be out of date. Absent while live.
 * @property {Refusal} [refusal]
 */

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 5_000;
const FIRST_FRAME_MS = 10_000;
/** Two missed heartbeats, and some slack. */
const SILENCE_MS = 45_000;
/** No frame tells of new settings, so they are polled. */
const SETTINGS_MS = 30_000;
/** Close codes from here up say that the server refuses the view. */
const FIRST_REFUSAL_CODE = 4000;

/** Follows a view and reports each change. It keeps asking after a refusal, since a board may yet be made or opened. */
export class Watcher {
  #client;
  #board;
  #query;
  #onChange;
  /** @type {View} */
  #view = { state: "connecting" };
  #failures = 0;

  /**
   * @param {Client} client
   * @param {string} board
   * @param {Query} query
   * @param {(view: View) => void} onChange
   */
  constructor(client, board, query, onChange) {
    this.#client = client;
    this.#board = board;
    this.#query = query;
    this.#onChange = onChange;
  }

  /** Watches until the token expires, which no retry can cure. */
  async run() {
    this.#onChange(this.#view);
    for (;;) {
      const refusal = await this.#attempt();
      if (refusal) this.#report({ state: "refused", refusal });
      if (refusal?.code === "token_expired") return;
      // The jitter spreads out the viewers of a node that stopped.
      const longest = Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.#failures++);
      await new Promise((resolve) => setTimeout(resolve, longest * (0.25 + 0.75 * Math.random())));
    }
  }

  /** Connects once and returns when the connection is over, with the refusal if there was one. */
  async #attempt() {
    const refusal = await refusalOf(this.#loadSettings());
    if (refusal) return refusal;

    const poll = setInterval(() => refusalOf(this.#loadSettings()), SETTINGS_MS);
    const { served, lostAt } = await this.#stream();
    clearInterval(poll);
    if (served) this.#failures = 0;
    if (this.#view.standings) this.#update({ state: "reconnecting", behindSince: this.#view.behindSince ?? lostAt });
    // A browser hides why a socket was refused; the same view over HTTP tells.
    return served ? undefined : refusalOf(this.#client.entries(this.#board, this.#query));
  }

  async #loadSettings() {
    const settings = await this.#client.settings(this.#board);
    this.#update({ settings });
  }

  /**
   * Applies one socket's frames until it closes or falls silent.
   * @returns {Promise<{served: boolean, lostAt: number}>} `served` when it gave standings and did not end in a refusal.
   */
  #stream() {
    return new Promise((resolve) => {
      const socket = this.#client.live(this.#board, { ...this.#query, delta: "true", heartbeat: "true" });
      /** @type {Standings | undefined} */
      let standings;

      /** @type {(lostAt: number, refused: boolean) => void} */
      const end = (lostAt, refused) => {
        clearTimeout(silence);
        // On a dead link the close event may be minutes away, so nothing waits for it.
        socket.onmessage = socket.onclose = null;
        socket.close();
        resolve({ served: standings !== undefined && !refused, lostAt });
      };
      let silence = setTimeout(end, FIRST_FRAME_MS, Date.now(), false);

      socket.onclose = ({ code }) => end(Date.now(), code >= FIRST_REFUSAL_CODE);
      socket.onmessage = ({ data }) => {
        clearTimeout(silence);
        silence = setTimeout(end, SILENCE_MS, Date.now(), false);
        const next = applyFrame(standings, parseReply(data));
        if (!next || next === standings) return;
        standings = next;
        const { settings, behindSince = Date.now() } = this.#view;
        this.#report({ settings, standings, ...(next.stale ? { state: "stale", behindSince } : { state: "live" }) });
      };
    });
  }

  /** @param {Partial<View>} change */
  #update(change) {
    this.#report({ ...this.#view, ...change });
  }

  /** @param {View} view */
  #report(view) {
    this.#view = view;
    this.#onChange(view);
  }
}

/**
 * Waits for a call and returns its refusal, if any. An outage is none: the socket may still have stale rows to give.
 * @param {Promise<unknown>} call
 */
function refusalOf(call) {
  return call.then(
    () => undefined,
    (error) => (error instanceof Refusal ? error : undefined),
  );
}
