// Describes entries, and the reasons for which they are refused, in a scorekeeper's words.

/** @import { Refusal, Settings } from "../../client.js" */
/** @import { Entry, Line, Row } from "./outbox.js" */
import { explain } from "../ui/explain.js";
import { displayName, formatFacts } from "../ui/format.js";
import { numberText } from "../ui/number-text.js";
import { ordinal } from "../ui/ordinal.js";
import { scoreFormatter } from "../ui/score.js";

const GONE = "It is no longer on the board.";

/** @type {Record<string, string>} */
const BY_CODE = {
  closed: "The board takes no scores for that date: it was not open, or the results are final.",
  forbidden: "This key may not do that on this board.",
  history_required: "This board does not keep every score.",
  id_conflict: "It had already counted as it was first entered.",
  match_not_found: GONE,
  score_not_found: GONE,
};

/**
 * @param {Refusal} refusal
 * @param {Entry} entry
 * @param {Settings} [settings]
 */
export function explainRefusal(refusal, { lines }, settings) {
  const shown = scoreFormatter({ format: settings?.format });
  const [prefix = "", index] = /^players\.(\d+): /.exec(refusal.message) ?? [];
  const message = refusal.message
    .slice(prefix.length)
    .replace(
      /^a score of ([-\d.]+) is (below|above) the board's bounds\.\w+, ([-\d.]+)/,
      (_, score, side, bound) => `${shown(score)} is ${side} this board’s limit of ${shown(bound)}`,
    );
  const reason = BY_CODE[refusal.code] ?? explain({ ...refusal, message });
  const person = lines[Number(index)]?.person;
  return person ? `${displayName(person)}: ${reason}` : reason;
}

/**
 * Gives what was entered for a player, such as "1:23.4", "win × 2", "2nd" or "Won".
 * @param {Settings} settings
 * @param {Line} line
 * @param {Line[]} lines All of the entry's.
 */
export function describeLine({ elo, format }, line, lines) {
  const { place, values } = line;
  const { score, event, count = 1, status } = values;
  const opponent = elo && lines.length === 2 ? lines.find((other) => other !== line)?.place : undefined;
  const placed = place && (opponent ? ["Won", "Drew", "Lost"][Math.sign(place - opponent) + 1] : ordinal(place));
  return formatFacts(
    placed,
    score !== undefined && scoreFormatter({ format })(`${score}`),
    event && (count === 1 ? event : `${event} × ${numberText(count)}`),
    status,
  );
}

/**
 * Gives "Now 2nd with 45, up from 5th".
 * @param {Settings} settings
 * @param {Row} row
 */
export function describeRow(settings, { rank, score, exactScore, previous }) {
  if (rank === null) return "Not ranked now";
  const before = previous?.rank ?? rank;
  const move = before === rank ? "" : `, ${before > rank ? "up" : "down"} from ${ordinal(before)}`;
  return `Now ${ordinal(rank)} with ${scoreFormatter(settings)(exactScore ?? score)}${move}`;
}
