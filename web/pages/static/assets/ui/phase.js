// Tells, by this device's clock, whether a table is yet to take scores, takes them now, or has stopped.

/** @import { BoardState } from "../element.js" */

/** @typedef {Pick<BoardState, "settings" | "standings" | "table">} Dated */

/**
 * Returns when the board opens and closes, and when the period ends. A missing date is infinitely far away.
 * @param {Dated} shown
 */
export function datesOf({ settings, standings, table }) {
  const starts = table.period ? parseTime(standings?.starts_at, -Infinity) : -Infinity;
  return {
    opens: Math.max(starts, parseTime(settings?.opens_at, -Infinity)),
    closes: parseTime(settings?.closes_at, Infinity),
    ends: parseTime(standings?.ends_at, Infinity),
  };
}

/**
 * @param {Dated} shown
 * @returns {{name: "upcoming" | "live" | "closed" | "ended", until: number}}
 */
export function phaseOf(shown) {
  const { opens, closes, ends } = datesOf(shown);
  // The current period never ends, because the next one takes its place.
  const end = Math.min(closes, shown.table.period ? ends : Infinity);
  const now = Date.now();
  if (end <= now) return { name: end === closes ? "closed" : "ended", until: Infinity };
  return opens > now ? { name: "upcoming", until: opens } : { name: "live", until: end };
}

/**
 * @param {string | undefined} text
 * @param {number} fallback
 */
function parseTime(text, fallback) {
  return text ? Date.parse(text) : fallback;
}
