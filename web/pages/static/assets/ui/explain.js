// Words the server's errors for people who use a page. The server writes them for programmers, and may name a call.

/** @import { Outage, Refusal } from "../../client.js" */
import { asSentence } from "./format.js";

/** @type {Record<string, string>} */
const BY_CODE = {
  board_not_found: "This board is gone. Someone has deleted it, or the address is wrong.",
  window_not_found: "That window is gone. Reload the page to see the board as it is now.",
  match_required: "This board holds Elo ratings, so only the result of a match can change a score.",
};

/** @type {[pattern: RegExp, replacement: string][]} Refusals of a score that name a setting or a field. */
const OF_SCORES = [
  [/the board's bounds\.m(?:in|ax),/, "this board’s limit of"],
  [/the board takes no score dated before opens_at.*/, "the board was not open yet on that date"],
  [/the board takes no score dated from closes_at.*/, "the board had closed by that date"],
  [/\bat is in period (\S+) of window ".*", which is final/, "the date is in $1, whose results are final"],
  [/\bat is in the future.*/, "the date is in the future"],
  [/tiebreak is for boards that have.*/, "this board has no tie-break"],
  [/ \(see the board's [^)]*\)|, or set round on the board/, ""],
];

/** The end of a clause that says which call to make, such as "with DELETE …/scores". */
const CALL = /\b(GET|PUT|POST|PATCH|DELETE)( …| \/|$)/;

/** @param {Refusal | Outage} error */
export function explain({ code, message }) {
  const reworded = OF_SCORES.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), message);
  const [cause = "", ...cures] = reworded.split("; ");
  const plain = cures.flatMap((cure) => {
    const at = cure.search(CALL);
    if (at < 0) return [cure];
    // "reset the board with DELETE …/scores" makes sense without its call, and "list it, or DELETE …" does not.
    const before = cure.slice(0, at);
    return before.endsWith(" with ") ? [before.slice(0, -" with ".length)] : [];
  });
  return BY_CODE[code] ?? asSentence([cause, ...plain].join("; "));
}
