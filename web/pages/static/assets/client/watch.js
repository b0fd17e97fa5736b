// Keeps one view of a board up to date across server restarts, lost connections and refusals.

/** @import { Frame, Settings, View } from "./types.js" */
import { backOff, Refusal } from "./errors.js";
import { applyDelta, parseReply } from "./frames.js";

/**
 * @typedef {object} Listeners
 * @property {(view: View) => void} [onChange] Gets a new object each time.
 * @property {(frame: Frame) => void} [onFrame] Gets the frames that are not about standings, such as a quiz's.
 */

/** @typedef {{open: () => WebSocket, settings?: () => Promise<Settings>, entries: () => Promise<unknown>}} Source */

const CONNECT_TIMEOUT_MS = 10_000;
/** Two missed heartbeats, and some slack. */
const IDLE_TIMEOUT_MS = 12_000;
const TOKEN_REJECTED = 4401;
/** Close codes from here up say that the server refuses the view. */
const FIRST_REFUSAL_CODE = 4000;

/** Watches a view and reports each change. It retries after a refusal, as the board may be created or made public. */
export class Watcher {
  #source;
  #listeners;
  /** @type {View} */
  #view = { state: "connecting" };
  #failures = 0;
  #stopped = false;
  #disconnect = () => {};
  #connectTimer = 0;

  /**
   * @param {Source} source
   * @param {Listeners} listeners
   */
  constructor(source, listeners) {
    this.#source = source;
    this.#listeners = listeners;
  }

  async run() {
    this.#startConnecting();
    while (!this.#stopped) {
      await this.#attempt();
      // The view is still connecting only if its token has just expired, which is no reason to wait.
      if (this.#view.state !== "connecting") await backOff(this.#failures++);
    }
  }

  /** No listener is called after this. */
  stop() {
    this.#stopped = true;
    clearTimeout(this.#connectTimer);
    this.#disconnect();
  }

  /** Reports an outage only if no rows come in time. */
  #startConnecting() {
    const since = Date.now();
    this.#update({ state: "connecting" });
    this.#connectTimer = setTimeout(() => this.#reportOutage(since), CONNECT_TIMEOUT_MS);
  }

  /** @param {number} lostAt */
  #reportOutage(lostAt) {
    const { standings, refusal, behindSince = lostAt } = this.#view;
    if (!refusal) this.#update({ state: "reconnecting", ...(standings && { behindSince }) });
  }

  /** Connects once, and returns when the connection is over. */
  async #attempt() {
    let refusal = await refusalOf(this.#loadSettings());
    if (refusal) return this.#setView({ state: "refused", refusal });
    if (this.#stopped) return;

    refusal = await refusalOf(this.#stream());
    if (refusal) this.#setView({ state: "refused", refusal, settings: this.#view.settings });
  }

  /** The socket sends the settings too. This call also replaces an expired token, and works if the view is refused. */
  async #loadSettings() {
    if (this.#source.settings) this.#update({ settings: await this.#source.settings() });
  }

  /** Applies one socket's frames until it closes or falls silent. It rejects if the view is refused. */
  async #stream() {
    const socket = this.#source.open();
    let lastFrameAt = 0;
    let idleTimer = 0;
    /** @type {{lostAt: number, code?: number}} */
    const { lostAt, code = 0 } = await new Promise((resolve) => {
      this.#disconnect = () => resolve({ lostAt: lastFrameAt || Date.now() });
      idleTimer = setTimeout(this.#disconnect, CONNECT_TIMEOUT_MS);
      socket.onclose = (event) => resolve({ lostAt: Date.now(), code: event.code });
      // In Node, an error with no listener ends the process, and a failed connection may send no close event.
      socket.onerror = () => resolve({ lostAt: Date.now() });
      socket.onmessage = ({ data }) => {
        clearTimeout(idleTimer);
        idleTimer = setTimeout(this.#disconnect, IDLE_TIMEOUT_MS);
        lastFrameAt = Date.now();
        this.#failures = 0;
        this.#receive(parseReply(data));
      };
    });
    clearTimeout(idleTimer);
    // On a lost connection the close event can take minutes, so nothing waits for it.
    socket.onmessage = socket.onclose = null;
    socket.close();
    if (this.#stopped) return;

    if (code === TOKEN_REJECTED && this.#view.state === "live") {
      this.#startConnecting();
      // Only an HTTP call replaces the token, and the next attempt makes none if it loads no settings.
      if (!this.#source.settings) await refusalOf(this.#source.entries());
      return;
    }
    if (this.#view.standings) this.#reportOutage(lostAt);
    // Browsers hide why a socket was refused. Requesting the same view over HTTP gives the error.
    const refusal = (!lastFrameAt || code >= FIRST_REFUSAL_CODE) && (await refusalOf(this.#source.entries()));
    if (refusal) throw refusal;
    this.#reportOutage(lostAt);
  }

  /** @param {any} frame */
  #receive(frame) {
    const { type, ...body } = frame;
    if (type === "snapshot" || type === "delta") {
      const { behindSince = Date.now(), standings: before } = this.#view;
      const standings = type === "delta" ? applyDelta(before?.entries ?? [], body) : body;
      /** @type {View} */
      const view = { ...this.#view, standings, state: body.stale ? "stale" : "live", behindSince };
      delete view.refusal;
      if (!body.stale) delete view.behindSince;
      this.#setView(view);
    } else if (type === "me") {
      this.#update({ me: body });
    } else if (type === "settings" || type === "segments") {
      this.#update({ [type]: body[type] });
    } else if (type === "unranked") {
      this.#update({ unranked: body.total });
    } else if (type !== "heartbeat") {
      this.#notify(() => this.#listeners.onFrame?.(frame));
    }
  }

  /** @param {Partial<View>} change */
  #update(change) {
    this.#setView({ ...this.#view, ...change });
  }

  /** @param {View} view */
  #setView(view) {
    this.#view = view;
    if (view.state !== "connecting") clearTimeout(this.#connectTimer);
    this.#notify(() => this.#listeners.onChange?.(view));
  }

  /**
   * Calls a listener in a microtask, so that an exception in it is logged and does not stop the watcher.
   * @param {() => void} listener
   */
  #notify(listener) {
    queueMicrotask(() => this.#stopped || listener());
  }
}

/**
 * Waits for a call and returns its Refusal, if any. It ignores an Outage, because the socket may still deliver stale
 * rows.
 * @param {Promise<unknown>} call
 */
function refusalOf(call) {
  return call.then(
    () => undefined,
    (error) => (error instanceof Refusal ? error : undefined),
  );
}
