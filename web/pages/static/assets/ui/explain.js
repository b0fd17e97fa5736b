// Words the server's errors for people who use a page. The server writes them for programmers, and may name a call.

/** @import { Outage, Refusal } from "../../client.js" */
import { asSentence } from "./format.js";

/** @type {Record<string, string>} */
const BY_CODE = {
  board_not_found: "This board is gone. Someone has deleted it, or the address is wrong.",
  window_not_found: "That window is gone. Reload the page to see the board as it is now.",
  match_required: "This board holds Elo ratings, so only the result of a match can change a score.",
};

/** The end of a clause that says which call to make, such as "with DELETE …/scores". */
const CALL = /\b(GET|PUT|POST|PATCH|DELETE)( …| \/|$)/;

/** @param {Refusal | Outage} error */
export function explain({ code, message }) {
  const [cause = "", ...cures] = message.split("; ");
  const plain = cures.flatMap((cure) => {
    const at = cure.search(CALL);
    if (at < 0) return [cure];
    // "reset the board with DELETE …/scores" makes sense without its call, and "list it, or DELETE …" does not.
    const before = cure.slice(0, at);
    return before.endsWith(" with ") ? [before.slice(0, -" with ".length)] : [];
  });
  return BY_CODE[code] ?? asSentence([cause, ...plain].join("; "));
}
