// Writes scores in a board's format and the viewer's locale. It works on digits, so a long score stays exact.

/** @import { Settings, Standings } from "../../client.js" */
import { formatCount, MAX_DECIMALS } from "./format.js";

/** @typedef {number | `${number}`} Digits */
/** @typedef {Partial<Pick<Settings, "decimals" | "format">>} Style Without `decimals`, a score has as many as it needs. */
/** @typedef {(score: Digits, as?: "gap") => string} ScoreFormatter A gap is the distance between two scores. */

/** How many digits of a decayed leader's score are worth reading. */
const DECAYED_DIGITS = 4;
/** A prefix or a suffix of up to this length, such as "US$" or " km", is written as a part of the number. */
const SHORT_UNIT = 4;

/**
 * Returns a formatter that gives every score of some standings the same decimals. It rounds only decayed scores.
 * @param {Style} [style]
 * @param {Standings} [standings]
 * @returns {ScoreFormatter}
 */
export function scoreFormatter({ decimals, format } = {}, standings = undefined) {
  if (standings?.as_of) {
    const largest = Math.max(0, ...standings.entries.map(({ score }) => Math.abs(score))) || 1;
    decimals = Math.min(MAX_DECIMALS, Math.max(0, DECAYED_DIGITS - 1 - Math.floor(Math.log10(largest))));
  }
  if (format?.kind === "time") return timeFormatter(decimals);
  const number = numberFormat(decimals);
  if (format?.kind === "par") {
    const signed = numberFormat(decimals, { signDisplay: "exceptZero" }).format;
    return (score, as) => {
      if (as === "gap") return number.format(score);
      return signed(score) === signed(0) ? "E" : signed(score);
    };
  }
  const { prefix = "", suffix = "" } = format ?? {};
  return (score) => {
    const parts = number.formatToParts(score);
    const afterSign = prefix.length > SHORT_UNIT ? 0 : parts.findIndex(({ type }) => type === "integer");
    return parts.map(({ value }, i) => (i === afterSign ? prefix + value : value)).join("") + suffix;
  };
}

/**
 * Splits a formatted score around its number, if the prefix or the suffix is long enough to need smaller type.
 * @param {string} text
 * @param {Style} [style]
 * @returns {[before: string, number: string, after: string]}
 */
export function splitUnits(text, { format } = {}) {
  const ifLong = (unit = "") => (unit.length > SHORT_UNIT ? unit : "");
  const [before, after] = [ifLong(format?.prefix), ifLong(format?.suffix)];
  return [before, text.slice(before.length, text.length - after.length), after];
}

/**
 * Gives "10 points" on a board of plain numbers, and otherwise the points in the board's format, such as "$10".
 * @param {number} points
 * @param {Style} [style]
 */
export function formatPoints(points, style) {
  const { kind = "number", prefix, suffix } = style?.format ?? {};
  return kind !== "number" || prefix || suffix ? scoreFormatter(style)(points) : formatCount(points, "point");
}

/**
 * Returns the exact distance between two scores.
 * @param {Digits} a
 * @param {Digits} b
 */
export function gapBetween(a, b) {
  const difference = toMillionths(a) - toMillionths(b);
  return /** @type {`${number}`} */ (`${difference < 0n ? -difference : difference}e-${MAX_DECIMALS}`);
}

/**
 * Returns a formatter of seconds, which gives "2:05:11", "1:23.456", "9.58" or "0:45".
 * @param {number | undefined} decimals
 * @param {string} [locale] By default, the viewer's.
 * @returns {(seconds: Digits) => string}
 */
export function timeFormatter(decimals, locale) {
  const round = plainFormatter(decimals);
  const first = numberFormat(decimals, { useGrouping: false }, locale).format;
  const twoDigits = numberFormat(0, { minimumIntegerDigits: 2 }, locale).format;
  const lastTwo = numberFormat(decimals, { minimumIntegerDigits: 2 }, locale).format;
  const leading = numberFormat(0, { signDisplay: "auto", useGrouping: false }, locale).format;
  return (score) => {
    // Round before splitting, so that 59.9996 becomes 1:00.000 and not 0:60.000.
    const rounded = round(score);
    const [whole = "", fraction = ""] = rounded.replace("-", "").split(".");
    const total = Number(whole);
    if (total < 60 && fraction) return first(rounded);
    const sign = rounded.startsWith("-") ? -1 : 1;
    const minutes = (total - (total % 60)) / 60;
    const seconds = lastTwo(Number(`${total % 60}.${fraction}`));
    if (minutes < 60) return `${leading(sign * minutes)}:${seconds}`;
    return `${leading(sign * Math.floor(minutes / 60))}:${twoDigits(minutes % 60)}:${seconds}`;
  };
}

/** @type {ReturnType<typeof timeFormatter>[]} By their decimals. A formatter is slow to make. */
const clocks = [];

/**
 * Gives "9.58 s" or "1:23.45".
 * @param {number} milliseconds
 * @param {number} [decimals]
 */
export function formatMilliseconds(milliseconds, decimals = 2) {
  const time = (clocks[decimals] ??= timeFormatter(decimals))(milliseconds / 1000);
  return time.includes(":") ? time : `${time} s`;
}

/**
 * Returns a formatter that writes a number as JSON does, with no exponent.
 * @param {number | undefined} decimals
 */
export function plainFormatter(decimals) {
  return /** @type {(score: Digits) => `${number}`} */ (numberFormat(decimals, { useGrouping: false }, "en").format);
}

const sixDecimals = plainFormatter(MAX_DECIMALS);

/** @param {Digits} score */
const toMillionths = (score) => BigInt(sixDecimals(score).replace(".", ""));

/**
 * @param {number | undefined} decimals
 * @param {Intl.NumberFormatOptions} [options]
 * @param {string} [locale]
 */
export function numberFormat(decimals, options, locale) {
  const digits = { minimumFractionDigits: decimals ?? 0, maximumFractionDigits: decimals ?? MAX_DECIMALS };
  return new Intl.NumberFormat(locale, { ...digits, signDisplay: "negative", ...options });
}
