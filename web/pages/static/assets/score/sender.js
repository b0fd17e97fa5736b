// Sends the outbox's entries in order, and tries again until each is answered. Every call is safe to repeat, so
// several tabs may send the same entry.

/** @import { Board } from "./board.js" */
/** @import { Entry, Line, Outbox, Row } from "./outbox.js" */
import { backOff, Outage, Refusal } from "../../client.js";
import { exactBody } from "../ui/exact-json.js";
import { boardName } from "./board.js";
import { isPending } from "./outbox.js";
import { identify } from "./roster.js";
import { explainRefusal } from "./wording.js";

/** How often an idle tab looks for entries that another tab has left. */
const IDLE_MS = 15_000;
/** The share of the server's retry window in which a try may start. The rest lets it arrive. */
const RETRY_SHARE = 0.9;

/** It dispatches `change` when `stalled` may have changed. */
export class Sender extends EventTarget {
  #board;
  #outbox;
  #wake = () => {};
  /** The last try got no answer. */
  stalled = false;

  /**
   * @param {Board} board
   * @param {Outbox} outbox
   */
  constructor(board, outbox) {
    super();
    this.#board = board;
    this.#outbox = outbox;
  }

  /** Ends any wait before the next try. */
  wake() {
    this.#wake();
  }

  /** Sends entries for as long as the page is open. */
  async run() {
    for (let failures = 0; ; ) {
      const entry = this.#outbox.list().find(isPending);
      const outage = entry && (await this.#send(entry));
      failures = outage ? failures + 1 : 0;
      this.stalled = failures > 0;
      this.dispatchEvent(new Event("change"));
      if (entry && !outage) continue;
      await new Promise((resolve) => {
        this.#wake = () => resolve(undefined);
        if (outage) void backOff(failures - 1, outage.waitMs).then(resolve);
        else setTimeout(resolve, IDLE_MS);
      });
    }
  }

  /**
   * Tries once, and records the answer. It returns the Outage if there was none.
   * @param {Entry} entry
   */
  async #send(entry) {
    try {
      await (entry.state === "waiting" ? this.#post(entry) : this.#strike(entry));
    } catch (error) {
      if (error instanceof Outage) return error;
      if (!(error instanceof Refusal)) throw error;
      // The page is about to ask for another key, with which the entry will go.
      if (error.code === "unauthorized") return new Outage(error.message);
      const reason = explainRefusal(error, entry, this.#board.settings);
      // A refused try changed nothing, so only an earlier one may have counted.
      const state = entry.state === "waiting" ? "refused" : entry.state;
      this.#outbox.update(entry, { state, reason, undo: false, triedAt: entry.triedAt });
    }
    return undefined;
  }

  /** @param {Entry} waiting */
  async #post(waiting) {
    const { client } = this.#board;
    // With no network this fails first, so the entry stays untried and can simply be dropped.
    const { history } = await this.#board.refresh();
    if (history !== "all" && waiting.triedAt) await this.#checkRetry(waiting.triedAt);
    const identified = async (/** @type {Line} */ line) => ({ ...line, person: await identify(client, line.person) });
    // An id belongs to a player, so the first try settles who the players are.
    const lines = waiting.triedAt ? waiting.lines : await Promise.all(waiting.lines.map(identified));
    const current = this.#outbox.current(waiting);
    const entry = current?.triedAt ? current : this.#outbox.update(waiting, { lines, triedAt: Date.now() });
    if (!entry) return;

    const players = entry.lines.map(({ person: { player, name, isNew }, place, values }) => ({
      ...values,
      player,
      name: isNew ? name : undefined,
      place,
    }));
    const at = new Date(entry.date ?? Math.min(entry.enteredAt, Date.now()) + this.#board.clockOffset).toISOString();
    const { id } = entry;
    const reply = await (players.length > 1
      ? client.call("POST", ["boards", boardName, "matches"], { body: exactBody({ id, at, players }) })
      : client.call("POST", ["boards", boardName, "scores"], {
          body: exactBody({ id, at, ...players[0] }),
          query: { previous: true },
        }));
    this.#outbox.update(entry, { state: "counted", rows: reply.results ?? [reply] });
  }

  /**
   * Refuses a retry if the server may have forgotten the first try, because the entry could then count twice.
   * @param {number} triedAt
   */
  async #checkRetry(triedAt) {
    const { retry_window_ms } = await this.#board.client.call("GET", ["server"]);
    if (Date.now() - triedAt > RETRY_SHARE * retry_window_ms) {
      throw new Refusal("too_old", "It was first sent too long ago for the board to recognise a repeat.");
    }
  }

  /** @param {Entry} entry */
  async #strike(entry) {
    const { id, lines } = entry;
    const path = lines.length > 1 ? ["matches", id] : ["players", lines[0]?.person.player ?? "", "scores", id];
    const reply = await this.#board.client.call("DELETE", ["boards", boardName, ...path]);
    /** @type {(Row & {player: string})[]} */
    const results = reply.results ?? [reply];
    const rows = lines.map(
      ({ person }) => results.find((row) => row.player === person.player) ?? { rank: null, score: 0 },
    );
    this.#outbox.update(entry, { state: "undone", rows });
  }
}
