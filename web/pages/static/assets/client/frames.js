// Reads replies and frames, and turns deltas into standings.

/** @import { Entry, Standings } from "./types.js" */

/** @typedef {Omit<Standings, "entries"> & {changed: Entry[], removed: string[]}} Delta */

const utf8 = new TextEncoder();

/**
 * Parses a reply or a frame, and gives each row in it an `exactScore`. An `ahead` gets an `exactAhead`.
 * @param {string} text
 * @returns {any}
 */
export function parseReply(text) {
  /** @type {Map<object, string | undefined>} */
  const digits = new Map();
  /** @type {typeof digits} */
  const aheads = new Map();
  /** @type {(this: object, key: string, value: unknown, context?: {source?: string}) => unknown} */
  const keepDigits = function (key, value, context) {
    if (key === "score") digits.set(this, context?.source);
    if (key === "ahead") aheads.set(this, context?.source);
    return value;
  };
  const reply = JSON.parse(text, keepDigits);
  for (const row of [reply, reply.entries, reply.changed, reply.around, reply.history, reply.results].flat()) {
    // An older browser gives no source text, and is exact to 15 digits.
    if (digits.has(row)) row.exactScore = digits.get(row) ?? `${row.score}`;
  }
  if (aheads.has(reply)) reply.exactAhead = aheads.get(reply) ?? `${reply.ahead}`;
  return reply;
}

/**
 * @param {Entry[]} before
 * @param {Delta} delta
 * @returns {Standings}
 */
export function applyDelta(before, { changed, removed, ...summary }) {
  const entries = new Map([...before, ...changed].map((entry) => [entry.player, entry]));
  for (const player of removed) entries.delete(player);
  return {
    ...summary,
    entries: [...entries.values()].sort((a, b) => a.rank - b.rank || compareUTF8(a.player, b.player)),
  };
}

/**
 * Orders ids as the server does. JavaScript's own order is by UTF-16, which differs for emoji.
 * @param {string} a
 * @param {string} b
 */
function compareUTF8(a, b) {
  const [left, right] = [utf8.encode(a), utf8.encode(b)];
  for (const [i, byte] of left.entries()) {
    if (byte !== right[i]) return byte - (right[i] ?? -1);
  }
  return left.length - right.length;
}
