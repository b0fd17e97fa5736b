// The API client. Nothing in this folder uses the DOM, so any page can draw its own board with it.

/** @import { Guest, Query, Receipt, Score, Settings, Standing, Standings } from "./types.js" */
/** @import { Listeners } from "./watch.js" */
import { backOff, Outage, Refusal } from "./errors.js";
import { parseReply } from "./frames.js";
import { Watcher } from "./watch.js";

/**
 * @typedef {object} CallOptions
 * @property {Query} [query]
 * @property {unknown} [body] Sent as JSON, unless it is a Blob.
 * @property {Record<string, string>} [headers] Such as If-Match.
 * @property {AbortSignal} [signal] Replaces the default timeout.
 */

const REQUEST_TIMEOUT_MS = 10_000;
const SUBMIT_RETRY_MS = 60_000;
/** The parameters of `live` that `entries` does not take. */
const LIVE_ONLY = ["me", "gap", "around", "settings", "segments", "count_unranked"];
const JWT = /^[\w-]+\.[\w-]+\.[\w-]+$/;

/**
 * Node's sockets take headers, and a browser's do not.
 * @typedef {new (url: string, options?: any) => any} SocketClass
 */
const SOCKETS_TAKE_HEADERS = Boolean(/** @type {any} */ (globalThis).process?.versions?.node);

/** Calls one server with one token. A failed call rejects with a Refusal or an Outage. */
export class Client {
  /**
   * The options of a client that is not given them.
   * @type {{server?: string | URL, WebSocket?: SocketClass}}
   */
  static defaults = {};

  #server;
  #socketClass;
  #refreshToken;
  /** @type {Promise<void> | undefined} */
  #refreshing;

  /**
   * @param {object} [options]
   * @param {string | URL} [options.server] Required, unless a server gave the browser this module.
   * @param {string} [options.token] A token or a key. A browser cannot watch with a key.
   * @param {() => Promise<string | undefined> | string | undefined} [options.refreshToken] Called when the server
   *   rejects the token.
   * @param {SocketClass} [options.WebSocket] Replaces the global one, which Node 20 lacks.
   */
  constructor({ server = Client.defaults.server, token, refreshToken, WebSocket = Client.defaults.WebSocket } = {}) {
    if (!/^https?:\/\/./i.test(String(server))) throw new TypeError("server must be a URL such as https://boards.example.com");
    this.#server = String(server).replace(/\/?$/, "/");
    this.#socketClass = WebSocket;
    this.#refreshToken = refreshToken;
    this.token = token?.trim();
  }

  /**
   * @param {string} board
   * @returns {Promise<Settings>}
   */
  settings(board) {
    return this.call("GET", ["boards", board]);
  }

  /**
   * @param {string} board
   * @param {Query} [query]
   * @returns {Promise<Standings>}
   */
  entries(board, query) {
    return this.call("GET", ["boards", board, "entries"], { query });
  }

  /**
   * @param {string} board
   * @param {string} player
   * @param {Query} [query]
   * @returns {Promise<Standing>}
   */
  player(board, player, query) {
    return this.call("GET", ["boards", board, "players", player], { query });
  }

  /**
   * Watches a view until the returned function is called. It reconnects after outages and refusals.
   * @param {string} board
   * @param {Query} query The parameters of `live`.
   * @param {Listeners} listeners
   */
  watch(board, query, listeners) {
    /** @type {SocketClass | undefined} */
    const Socket = this.#socketClass ?? globalThis.WebSocket;
    if (!Socket) throw new TypeError("Watching needs Node 22, or the option WebSocket from the package ws.");
    const open = () => {
      const live = { settings: true, ...query, delta: true, heartbeat: true };
      /** @param {string} [token] */
      const url = (token) => this.#url(["boards", board, "live"], { ...live, token }).href.replace(/^http/, "ws");
      if (SOCKETS_TAKE_HEADERS && this.token && !JWT.test(this.token)) {
        return new Socket(url(), { headers: { Authorization: `Bearer ${this.token}` } });
      }
      return new Socket(url(checkToken(this.token)));
    };
    const view = Object.fromEntries(Object.entries(query).filter(([name]) => !LIVE_ONLY.includes(name)));
    const settings = query.settings === false ? undefined : () => this.settings(board);
    const source = { open, settings, entries: () => this.entries(board, view) };
    const watcher = new Watcher(source, listeners);
    void watcher.run();
    return () => watcher.stop();
  }

  /**
   * Posts a score, and retries during an outage. Every attempt has the same id, so the score counts once.
   * @param {string} board
   * @param {Score} score
   * @param {{patienceMs?: number}} [options] For how long to keep trying.
   * @returns {Promise<Receipt>}
   */
  async submit(board, score, { patienceMs = SUBMIT_RETRY_MS } = {}) {
    const body = { ...score, id: score.id ?? randomID() };
    const deadline = Date.now() + patienceMs;
    for (let failures = 0; ; failures++) {
      try {
        return await this.call("POST", ["boards", board, "scores"], { body });
      } catch (error) {
        if (!(error instanceof Outage)) throw error;
        error.id = body.id;
        if (Date.now() + error.waitMs >= deadline) throw error;
        await backOff(failures, error.waitMs);
      }
    }
  }

  /**
   * Joins a board as a new guest. Store the reply's token to be the same guest after a reload.
   * @param {string} board
   * @param {string} name
   * @returns {Promise<Guest>}
   */
  async join(board, name) {
    // Send no token: an earlier guest's may have expired, and the server would refuse the call.
    const guest = await new Client({ server: this.#server }).call("POST", ["boards", board, "guests"], {
      body: { name },
    });
    this.token = guest.token;
    return guest;
  }

  /**
   * Makes any call of the API and returns its JSON, or undefined for an empty reply.
   * @param {string} method
   * @param {string[]} path The parts after `/v1`, unescaped, such as `["boards", board, "players", player]`.
   * @param {CallOptions} [options]
   * @returns {Promise<any>}
   */
  async call(method, path, options) {
    const response = await this.request(method, path, options);
    if (response.status === 204) return undefined;
    return response.text().then(parseReply).catch(unreachable);
  }

  /**
   * As `call`, but returns the successful response unread.
   * @param {string} method
   * @param {string[]} path
   * @param {CallOptions} [options]
   */
  async request(method, path, { query, body, headers: given, signal } = {}) {
    const url = this.#url(path, query);
    const isJSON = body !== undefined && !(body instanceof Blob);
    const send = () => {
      const headers = new Headers(given);
      if (isJSON) headers.set("Content-Type", "application/json");
      if (this.token) headers.set("Authorization", `Bearer ${this.token}`);
      return fetch(url, {
        method,
        headers,
        body: isJSON ? JSON.stringify(body) : /** @type {Blob | undefined} */ (body),
        cache: "no-store",
        signal: signal ?? AbortSignal.timeout(REQUEST_TIMEOUT_MS),
      }).catch(unreachable);
    };

    const used = this.token;
    let response = await send();
    // A read of public data succeeds with a rejected token, and says so in this header.
    if (response.status === 401 || response.headers.has("WWW-Authenticate")) {
      if (this.token === used) await this.#refresh().catch((error) => response.ok || Promise.reject(error));
      if (this.token !== used) response = await send();
    }
    if (!response.ok) throw await errorFromResponse(response);
    return response;
  }

  /** Gets a new token. Concurrent calls share one refresh. If it fails or hangs, the next call starts another. */
  #refresh() {
    const ask = async () => {
      const token = (await this.#refreshToken?.())?.trim();
      if (token && !JWT.test(token)) throw new Error("its result is not a token");
      this.token = token || this.token;
    };
    const askInTime = () =>
      new Promise((resolve, reject) => {
        const timer = setTimeout(() => reject(new Error("it took too long")), REQUEST_TIMEOUT_MS);
        void ask()
          .then(resolve, reject)
          .finally(() => clearTimeout(timer));
      });
    return (this.#refreshing ??= askInTime()
      .catch((cause) => Promise.reject(new Outage("refreshToken failed", { cause })))
      .finally(() => (this.#refreshing = undefined)));
  }

  /**
   * @param {string[]} path
   * @param {Query} [query]
   */
  #url(path, query = {}) {
    // Browsers resolve "." and ".." even when escaped, which would turn a call about a player into one about the board.
    if (path.some((part) => /^\.{0,2}$/.test(part))) {
      throw new Refusal("invalid_request", "A browser cannot put an empty name, “.” or “..” in a path.");
    }
    const url = new URL(`v1/${path.map(encodeURIComponent).join("/")}`, this.#server);
    for (const [name, values] of Object.entries(query)) {
      for (const value of [values ?? []].flat()) if (value !== "") url.searchParams.append(name, `${value}`);
    }
    return url;
  }
}

/**
 * Returns the token if it has the form of a JWT, and nothing if it is only the start of one. For any other text it
 * throws a Refusal, so that a key never ends up in a URL or a page.
 * @param {string | null | undefined} text
 */
export function checkToken(text) {
  const token = text?.trim();
  if (token && JWT.test(token)) return token;
  // A JWT starts with `{"` in Base64.
  if (!token || token.startsWith("eyJ")) return undefined;
  throw new Refusal("invalid_request", "The token is cut short, or is a key. Watching takes a token, never a key.");
}

/**
 * @param {unknown} cause
 * @returns {never}
 */
function unreachable(cause) {
  throw new Outage("The server cannot be reached.", { cause });
}

/** @param {Response} response */
async function errorFromResponse(response) {
  // A proxy's error is not in the API's format.
  const reply = await response.json().catch(() => undefined);
  if (!reply?.error?.code) return new Outage(`The server answered ${response.status}.`);
  const { code, message } = reply.error;
  if (response.status < 500 && response.status !== 429) return new Refusal(code, message, reply);
  return new Outage(message, { code, waitMs: 1000 * Number(response.headers.get("Retry-After")) || 0 });
}

/** Replaces `crypto.randomUUID`, which is missing over plain HTTP, as on a local network. */
function randomID() {
  return [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(36).padStart(7, "0")).join("");
}
