// Keeps one view of a board up to date across server restarts, lost connections and refusals.

/** @import { Frame, Settings, View } from "./types.js" */
import { backOff, Refusal } from "./errors.js";
import { applyDelta, parseReply } from "./frames.js";

/**
 * @typedef {object} Listeners
 * @property {(view: View) => void} [onChange] Gets a new object each time.
 * @property {(frame: Frame) => void} [onFrame] Gets the frames that are not about standings, such as a quiz's.
 */

/** @typedef {{open: () => WebSocket, settings: () => Promise<Settings>, entries: () => Promise<unknown>}} Source */

const CONNECT_TIMEOUT_MS = 10_000;
/** Two missed heartbeats, and some slack. */
const IDLE_TIMEOUT_MS = 45_000;
/** The server sends no frame when settings change, so they are polled. */
const SETTINGS_POLL_MS = 30_000;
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

  /**
   * @param {Source} source
   * @param {Listeners} listeners
   */
  constructor(source, listeners) {
    this.#source = source;
    this.#listeners = listeners;
  }

  async run() {
    this.#update({});
    while (!this.#stopped) {
      await this.#attempt();
      await backOff(this.#failures++);
    }
  }

  /** No listener is called after this. */
  stop() {
    this.#stopped = true;
    this.#disconnect();
  }

  /** Connects once, and returns when the connection is over. */
  async #attempt() {
    let refusal = await refusalOf(this.#loadSettings());
    if (refusal) return this.#setView({ state: "refused", refusal });
    if (this.#stopped) return;

    const poll = setInterval(() => refusalOf(this.#loadSettings()), SETTINGS_POLL_MS);
    refusal = await refusalOf(this.#stream());
    clearInterval(poll);
    if (refusal) this.#setView({ state: "refused", refusal, settings: this.#view.settings });
  }

  async #loadSettings() {
    this.#update({ settings: await this.#source.settings() });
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

    if (this.#view.standings) this.#update({ state: "reconnecting", behindSince: this.#view.behindSince ?? lostAt });
    // Browsers hide why a socket was refused. Requesting the same view over HTTP gives the error.
    if (!lastFrameAt || code >= FIRST_REFUSAL_CODE) await this.#source.entries();
  }

  /** @param {any} frame */
  #receive(frame) {
    const { type, ...body } = frame;
    const { settings, me, standings: before, behindSince = Date.now() } = this.#view;
    if (type === "snapshot" || type === "delta") {
      const standings = type === "delta" ? applyDelta(before?.entries ?? [], body) : body;
      this.#setView({ settings, me, standings, ...(body.stale ? { state: "stale", behindSince } : { state: "live" }) });
    } else if (type === "me") {
      this.#update({ me: body });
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
