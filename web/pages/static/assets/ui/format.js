// Puts numbers and settings into words. Digits are grouped as the viewer's locale does it.

/** @import { Entry, Settings } from "../client/api.js" */

const MOST_DECIMALS = 6;

export const formatWhole = new Intl.NumberFormat().format;

/**
 * Returns a formatter that pads a score to the board's decimals. It never rounds, even while those are unknown.
 * @param {Settings} [settings]
 * @returns {(entry: Entry) => string}
 */
export function scoreFormatter(settings) {
  const digits = { minimumFractionDigits: settings?.decimals ?? 0, maximumFractionDigits: MOST_DECIMALS };
  const { format } = new Intl.NumberFormat(undefined, digits);
  return (entry) => format(entry.exactScore);
}

/** @param {Entry} entry */
export function displayName(entry) {
  return entry.name?.trim() || entry.player;
}

/** @param {number} total */
export function formatPlayers(total) {
  return `${formatWhole(total)} ${total === 1 ? "player" : "players"}`;
}

/** @param {Settings} settings */
export function formatRule({ order, operator }) {
  const counted = { add: "total", best: "score", latest: "current score" }[operator];
  return `${order === "asc" ? "Lowest" : "Highest"} ${counted} leads`;
}

/** @param {number} milliseconds */
export function formatAge(milliseconds) {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  if (seconds < 60) return `${seconds} s`;
  return seconds < 3600 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}
