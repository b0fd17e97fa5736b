// Converts between a score and the text of a field in which an admin types it.

/** @import { Digits, Style } from "../ui/score.js" */
import { Refusal } from "../../client.js";
import { plainFormatter, timeFormatter } from "../ui/score.js";

const NUMBER = /^([-+]?)(\d+)(?:\.(\d+))?$/;
/** A time has no separator of thousands, so its comma can only be a decimal one. */
const TIME = /^([-+]?)(\d+(?::[0-5]\d){0,2})(?:[.,](\d+))?$/;

const EXAMPLES = {
  number: "a number, such as 1250 or -3.5",
  time: "a time, such as 1:23.456 or 2:05:11",
  par: "a score to par, such as -2, E or +3",
};

/**
 * Writes a score as `parseScore` reads it.
 * @param {Digits | undefined} score
 * @param {Style} style
 */
export function scoreText(score, { decimals, format }) {
  if (score === undefined) return "";
  return (format?.kind === "time" ? timeFormatter(decimals, "en") : plainFormatter(decimals))(score);
}

/**
 * Returns the digits of a typed score, as JSON writes them. It throws a Refusal if the text is no score.
 * @param {string} typed
 * @param {Style["format"]} format
 * @returns {`${number}`}
 */
export function parseScore(typed, format) {
  const kind = format?.kind ?? "number";
  const text = typed.trim();
  if (kind === "par" && text.toUpperCase() === "E") return "0";
  const [, sign, whole, fraction] = (kind === "time" ? TIME : NUMBER).exec(text) ?? [];
  if (!whole) throw new Refusal("invalid_request", `Write ${EXAMPLES[kind]}, not “${text}”.`);
  const total = whole.split(":").reduce((sum, part) => 60n * sum + BigInt(part), 0n);
  return /** @type {`${number}`} */ (`${sign === "-" ? "-" : ""}${total}${fraction ? `.${fraction}` : ""}`);
}
