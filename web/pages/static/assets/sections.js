// Arranges the rows of an element's sockets as the lines of its tables.

/** @import { Entry, Me } from "../client.js" */
/** @import { WindowSpec } from "./client/types.js" */
/** @import { Rows } from "./subscription.js" */
/** @import { Line } from "./ui/table.js" */

/** @type {Record<string, number>} */
const UNIT_MS = { ns: 1e-6, µs: 1e-3, ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5 };

/**
 * @param {Entry[]} [entries]
 * @param {number} [offset]
 * @returns {Line[]}
 */
export function toLines(entries = [], offset = 0) {
  return entries.map((entry, i) => ({ entry, index: offset + i }));
}

/**
 * Joins the top of a table and a range further down. They come by separate sockets, so for a moment both may have the
 * same player.
 * @param {Rows} top
 * @param {Rows} range
 * @param {WindowSpec | undefined} window
 */
export function rankedLines(top, range, window) {
  const lines = toLines(top.standings?.entries);
  if (!range.standings || range.standings.period !== top.standings?.period) return lines;
  const listed = new Set(lines.map(({ entry }) => entry.player));
  const factor = decayBetween(range.standings.as_of, top.standings?.as_of, window);
  const further = toLines(range.standings.entries, range.offset)
    .filter(({ entry, index }) => index >= lines.length && !listed.has(entry.player))
    .map(({ entry, index }) => ({ entry: factor === 1 ? entry : scaled(entry, factor), index }));
  return [...lines, ...further];
}

/**
 * Returns the viewer's row and those near it, if they come after the lines that are shown.
 * @param {Me | undefined} me
 * @param {number} distance How many rows on each side.
 * @param {Line[]} shown
 */
export function neighbourLines(me, distance, shown) {
  const around = me?.around ?? [];
  // The server shifts the rows at either end of the table.
  const own = around.findIndex(({ player }) => player === me?.player);
  const near = around.slice(Math.max(0, own - distance), own + distance + 1);
  const listed = new Set(shown.map(({ entry }) => entry.player));
  const lastRank = shown.at(-1)?.entry.rank ?? 0;
  return toLines(near.filter(({ player, rank }) => rank >= lastRank && !listed.has(player)));
}

/**
 * Returns what a decaying score is multiplied by between two times, which is 1 in any other window.
 * @param {string | undefined} from
 * @param {string | undefined} to
 * @param {WindowSpec | undefined} window
 */
function decayBetween(from, to, window) {
  if (!from || !to || !window?.decay || !window.per) return 1;
  let perMs = 0;
  for (const [, count, unit = ""] of window.per.matchAll(/([\d.]+)(\D+)/g)) perMs += Number(count) * (UNIT_MS[unit] ?? 0);
  return Math.min(Number.MAX_VALUE, window.decay ** ((Date.parse(to) - Date.parse(from)) / perMs));
}

/**
 * @param {Entry} entry
 * @param {number} factor
 * @returns {Entry}
 */
function scaled(entry, factor) {
  const score = entry.score * factor;
  return { ...entry, score, exactScore: `${score}` };
}
