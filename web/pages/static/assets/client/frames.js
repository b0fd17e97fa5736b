// Reads replies and frames, and turns deltas into standings.

/** @import { Entry, Standings } from "./types.js" */

/** @typedef {Omit<Standings, "entries"> & {changed: Entry[], removed: string[]}} Delta */

const utf8 = new TextEncoder();

/**
 * Parses a reply or a frame, and gives each row in it an `exactScore`. An `ahead` gets an `exactAhead`, and a list of
 * tie-breaks an `exactTiebreak`.
 * @param {string} text
 * @returns {any}
 */
export function parseReply(text) {
  /** @type {Map<object, Record<string, string>>} The digits of each object's or list's numbers, by key. */
  const digits = new Map();
  /** @type {(this: object, key: string, value: unknown, context?: {source?: string}) => unknown} */
  const keepDigits = function (key, value, context) {
    if (typeof value === "number" && (key === "score" || key === "ahead" || Array.isArray(this))) {
      // An older browser gives no source text, and is exact to 15 digits.
      digits.set(this, Object.assign(digits.get(this) ?? {}, { [key]: context?.source ?? `${value}` }));
    }
    return value;
  };
  const reply = JSON.parse(text, keepDigits);
  for (const row of [reply, reply.entries, reply.changed, reply.around, reply.history, reply.results].flat()) {
    const { score, ahead } = digits.get(row) ?? {};
    const tiebreaks = digits.get(row?.tiebreak);
    if (score) row.exactScore = score;
    if (ahead) row.exactAhead = ahead;
    if (tiebreaks) row.exactTiebreak = Object.values(tiebreaks);
  }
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
