// One of an element's sockets. When it is pointed at other rows, it keeps the old ones until the new ones come.

/** @import { Client, Frame, Query, View } from "../client.js" */

/** @typedef {View & {offset?: number}} Rows A view, with the position of its first row in the table. */

export class Subscription {
  #client;
  #onChange;
  #onFrame;
  #key = "";
  #stop = () => {};
  /** @type {Rows} */
  #latest = { state: "connecting" };
  /** Whether the rows answer the latest query. */
  #isCurrent = false;
  /**
   * What stays on screen during a pause. The socket stays open, so resuming is instant.
   * @type {Rows | undefined}
   */
  #frozen;

  /**
   * @param {Client} client
   * @param {() => void} onChange
   * @param {(frame: Frame) => void} [onFrame]
   */
  constructor(client, onChange, onFrame) {
    this.#client = client;
    this.#onChange = onChange;
    this.#onFrame = onFrame;
  }

  get isLoading() {
    return this.#key !== "" && !this.#isCurrent;
  }

  /**
   * Watches a query, unless it does so already.
   * @param {string} board
   * @param {Query | undefined} query Without one, it is closed.
   * @param {string} [token] A change of it opens a new socket.
   */
  follow(board, query, token) {
    const key = query ? JSON.stringify([board, query, token]) : "";
    if (key === this.#key) return;
    const { me, ...rest } = this.#latest;
    this.close(query && (me?.player === query.me ? this.#latest : rest));
    if (!query) return;
    this.#key = key;
    const onChange = (/** @type {View} */ view) => this.#receive(view, Number(query.offset ?? 0));
    this.#stop = this.#client.watch(board, query, { onChange, onFrame: this.#onFrame });
  }

  /** @param {Rows} [view] What to show from now on. */
  close(view = { state: "connecting" }) {
    this.#stop();
    this.#key = "";
    this.#isCurrent = false;
    this.#frozen = undefined;
    this.#latest = view;
  }

  /**
   * Returns the newest rows or, during a pause, those that it first returned.
   * @param {boolean} paused
   */
  read(paused) {
    this.#frozen = paused && this.#isCurrent ? (this.#frozen ?? { behindSince: Date.now(), ...this.#latest }) : undefined;
    return this.#frozen ?? this.#latest;
  }

  /**
   * @param {View} view
   * @param {number} offset
   */
  #receive(view, offset) {
    const { settings, standings, me, segments, unranked, state, behindSince } = this.#latest;
    this.#isCurrent = Boolean(view.standings);
    if (view.refusal) {
      this.#latest = view;
    } else if (view.standings || !standings) {
      this.#latest = { settings, me, segments, unranked, ...view, offset };
    } else if (view.state !== "connecting" && state !== view.state) {
      this.#latest = { ...this.#latest, state: view.state, behindSince: behindSince ?? Date.now() };
    }
    if (!this.#isCurrent) this.#frozen = undefined;
    if (!this.#frozen) this.#onChange();
  }
}
