// Chooses the columns between a row's name and its score, and words what an unranked row lacks.

/** @import { Entry, Settings } from "../../client.js" */
import { formatInteger } from "./format.js";
import { formatMilliseconds, numberFormat } from "./score.js";

/** @typedef {{kind: string, title: string, text: (entry: Entry) => string}} Column Its kind is its cells' class. */

/**
 * @param {Settings | undefined} settings
 * @returns {Column[]}
 */
export function teamColumns(settings) {
  const text = (/** @type {Entry} */ { members = 0 }) => formatInteger(members);
  return [{ kind: "members", title: "Members", text }, ...tiebreakColumns(settings?.tiebreak, false)];
}

/**
 * @param {Settings | undefined} settings
 * @param {Entry[]} entries
 * @param {boolean} isQuiz A quiz's tie-break is the milliseconds that the right answers took.
 * @returns {Column[]}
 */
export function columnsOf(settings, entries, isQuiz) {
  /** @type {Column} */
  const played = { kind: "played", title: "Played", text: (entry) => formatInteger(entry.played ?? 0) };
  const showsPlayed = settings?.history === "all" && !isQuiz && playedMatters(settings, entries);
  return [...(showsPlayed ? [played] : []), ...tiebreakColumns(settings?.tiebreak, isQuiz)];
}

/**
 * The count matters if the rules use it, or if it shows that a row stands for several scores.
 * @param {Settings} settings
 * @param {Entry[]} entries
 */
function playedMatters({ operator, count_best, min_scores, places, elo }, entries) {
  if (operator === "average" || count_best || min_scores || places || elo) return true;
  return operator !== "latest" && entries.some(({ played = 0 }) => played > 1);
}

/**
 * @param {Settings["tiebreak"]} tiebreak
 * @param {boolean} isQuiz
 * @returns {Column[]}
 */
function tiebreakColumns(tiebreak, isQuiz) {
  const kind = "tiebreak";
  if (Array.isArray(tiebreak)) {
    return tiebreak.map(({ name, decimals = 0 }, i) => {
      const { format } = numberFormat(decimals);
      const title = name.charAt(0).toUpperCase() + name.slice(1);
      return { kind, title, text: (entry) => (hasResult(entry) ? format(entry.exactTiebreak?.[i] ?? 0) : "–") };
    });
  }
  if (isQuiz && tiebreak === "asc") {
    // A player with no right answer has no time.
    return [{ kind, title: "Time", text: (entry) => (entry.tiebreak ? formatMilliseconds(Number(entry.tiebreak)) : "–") }];
  }
  const text = (/** @type {Entry} */ entry) => (hasResult(entry) ? formatInteger(Number(entry.tiebreak ?? 0)) : "–");
  return tiebreak ? [{ kind, title: "Tie-break", text }] : [];
}

/**
 * Reports whether any of a player's scores count. One who has only a status has a score of 0, which means nothing.
 * @param {{rank: number | null, played?: number}} row
 */
export function hasResult({ rank, played }) {
  return Boolean(rank || played);
}

/**
 * Returns why a player has no rank, such as "DNF" or "Needs 2 more". It is empty if they have one, or have not played.
 * @param {{rank: number | null, played?: number, status?: string}} row
 * @param {Settings | undefined} settings
 */
export function whyUnranked({ rank, played, status }, settings) {
  if (rank) return "";
  const missing = played ? (settings?.min_scores ?? 0) - played : 0;
  return status ?? (missing > 0 ? `Needs ${formatInteger(missing)} more` : "");
}
