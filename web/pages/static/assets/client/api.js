// The HTTP API as typed calls. Nothing in this folder touches a document, so any page can draw its own board with it.

/**
 * @typedef {object} Settings
 * @property {string} name
 * @property {string} title
 * @property {boolean} public
 * @property {"desc" | "asc"} order
 * @property {"add" | "best" | "latest"} operator
 * @property {number} decimals
 * @property {"asc" | "desc"} [tiebreak]
 */

/**
 * @typedef {object} Entry
 * @property {number} rank
 * @property {string} player
 * @property {number} score
 * @property {`${number}`} exactScore The score's digits as sent. A number cannot hold all 16 of a large fraction.
 * @property {number} [tiebreak]
 * @property {string} [name]
 * @property {unknown} [meta]
 */

/** @typedef {{total: number, entries: Entry[], stale?: boolean}} Standings */

/** @typedef {Record<string, string>} Query Parameters of `entries`, such as `{limit: "10"}`. */

const REQUEST_TIMEOUT_MS = 10_000;

/** A request that cannot succeed as it stands, unlike an outage, which passes by itself. */
export class Refusal extends Error {
  /**
   * @param {string} code The API's error code, such as `board_not_found`.
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** One server, as one caller sees it. A call rejects with a Refusal, or with another error during an outage. */
export class Client {
  #base;
  #token;

  /**
   * @param {URL} base The server's address, ending in a slash.
   * @param {string} [token] A token for private boards, never a key.
   */
  constructor(base, token) {
    this.#base = base;
    this.#token = token;
  }

  /**
   * @param {string} [after] The `next` of the page before.
   * @returns {Promise<{boards: Settings[], next?: string}>}
   */
  boards(after) {
    return this.#get(new URL(`v1/boards${after ? `?after=${encodeURIComponent(after)}` : ""}`, this.#base));
  }

  /**
   * @param {string} board
   * @returns {Promise<Settings>}
   */
  settings(board) {
    return this.#get(this.#boardURL(board, "", {}));
  }

  /**
   * @param {string} board
   * @param {Query} query
   * @returns {Promise<Standings>}
   */
  entries(board, query) {
    return this.#get(this.#boardURL(board, "/entries", query));
  }

  /**
   * Opens the live socket of a view. A browser cannot give a socket headers, so the token goes in the URL.
   * @param {string} board
   * @param {Query} query
   */
  live(board, query) {
    const url = this.#boardURL(board, "/live", this.#token ? { ...query, token: this.#token } : query);
    url.protocol = url.protocol.replace("http", "ws");
    return new WebSocket(url);
  }

  /**
   * @param {string} board
   * @param {string} tail
   * @param {Query} query
   */
  #boardURL(board, tail, query) {
    const url = new URL(`v1/boards/${encodeURIComponent(board)}${tail}`, this.#base);
    url.search = String(new URLSearchParams(query));
    return url;
  }

  /** @param {URL} url */
  async #get(url) {
    const response = await fetch(url, {
      headers: this.#token ? { Authorization: `Bearer ${this.#token}` } : {},
      cache: "no-store",
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    });
    const reply = parseReply(await response.text());
    if (response.ok) return reply;
    const { code, message } = reply.error;
    throw response.status < 500 && response.status !== 429 ? new Refusal(code, message) : new Error(message);
  }
}

/**
 * Parses a reply or a frame, and gives each entry in it an `exactScore`.
 * @param {string} text
 * @returns {any}
 */
export function parseReply(text) {
  /** @type {Map<object, string | undefined>} */
  const digits = new Map();
  /** @type {(this: object, key: string, value: unknown, context?: {source?: string}) => unknown} */
  const keepDigits = function (key, value, context) {
    if (key === "score") digits.set(this, context?.source);
    return value;
  };
  const reply = JSON.parse(text, keepDigits);
  // An older browser gives no source text, and is exact to 15 digits.
  for (const entry of reply.entries ?? reply.changed ?? []) entry.exactScore = digits.get(entry) ?? `${entry.score}`;
  return reply;
}
