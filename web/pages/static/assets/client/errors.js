// The two ways a call fails, and how long to wait before another try.

const FIRST_RETRY_MS = 500;
const MAX_RETRY_MS = 5_000;

/** The server refused the request, and would refuse it again. */
export class Refusal extends Error {
  /**
   * @param {string} code The API's error code, such as `board_not_found`.
   * @param {string} message
   * @param {any} [reply] The server's whole reply, which may say more, as that for a file does.
   */
  constructor(code, message, reply) {
    super(message);
    this.name = "Refusal";
    this.code = code;
    this.reply = reply;
  }
}

/** A temporary failure: no answer, a 429 or a 5xx. A write may or may not have counted. */
export class Outage extends Error {
  /**
   * Set by `submit`: post the score again with this id, and it still counts once.
   * @type {string | undefined}
   */
  id;

  /**
   * @param {string} message
   * @param {{code?: string, waitMs?: number, cause?: unknown}} [details]
   */
  constructor(message, { code = "unreachable", waitMs = 0, cause } = {}) {
    super(message, { cause });
    this.name = "Outage";
    this.code = code;
    this.waitMs = waitMs;
  }
}

/**
 * Waits with exponential backoff. The jitter keeps the clients of a stopped node from retrying together.
 * @param {number} failures The number of earlier failures.
 * @param {number} [atLeastMs]
 * @returns {Promise<void>}
 */
export function backOff(failures, atLeastMs = 0) {
  const maxDelay = Math.min(MAX_RETRY_MS, FIRST_RETRY_MS * 2 ** failures);
  return new Promise((resolve) => setTimeout(resolve, atLeastMs + maxDelay * (0.25 + 0.75 * Math.random())));
}
