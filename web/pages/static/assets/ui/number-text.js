// Converts between a number and the text in which someone types it. A number is typed as it is shown: in the reader's
// locale and the board's format. Only digits are handled, so none is lost, and text that has two readings is refused.

/** @import { Digits, Style } from "./score.js" */
import { Refusal } from "../../client.js";
import { scoreFormatter } from "./score.js";

/** More than any setting needs, so that writing a number never rounds it. */
const ALL_DECIMALS = 20;

/** @type {Record<string, [noun: string, examples: number[]]>} */
const EXAMPLES = {
  number: ["a number", [1250, -3.5]],
  time: ["a time", [83.456, 7511]],
  par: ["a score to par", [-2, 0, 3]],
};

const CLOCK = /^\d+(:[0-5]\d){0,2}$/;
/** Such as 1,250 or 1.250, whose mark may separate either thousands or decimals. */
const MAYBE_THOUSANDS = /^[1-9]\d{0,2}[.,]\d{3}$/;

/**
 * Writes a number as pages show it, without the prefix and suffix.
 * @param {Digits | undefined} number
 * @param {Style} [style]
 */
export function numberText(number, { decimals, format } = {}) {
  if (number === undefined) return "";
  const digits = /** @type {`${number}`} */ (`${number}`);
  if (format && format.kind !== "number") return scoreFormatter({ decimals, format })(digits);
  const options = { minimumFractionDigits: decimals, maximumFractionDigits: decimals ?? ALL_DECIMALS };
  return new Intl.NumberFormat(undefined, options).format(digits);
}

/**
 * Returns the digits of a typed number, as JSON writes them. It throws a Refusal if the text is not clearly one number.
 * @param {string} typed
 * @param {Style} [style]
 * @param {string} [locale] By default, the reader's.
 * @returns {`${number}`}
 */
export function parseNumber(typed, { format } = {}, locale = undefined) {
  const kind = format?.kind ?? "number";
  const notation = notationOf(locale);
  const { sign, text } = withoutAffixes(notation.simplify(typed), format, notation);
  if (kind === "par" && !sign && text.toUpperCase() === "E") return "0";

  // Some keyboards offer only the other decimal mark. It will do where it cannot be a separator of thousands.
  const others = MAYBE_THOUSANDS.test(text) ? [] : [".", ","].filter((c) => kind === "time" || c !== notation.group);
  const mark = [notation.decimal, ...others].find((c) => text.includes(c)) ?? notation.decimal;
  const [before = "", fraction, ...extra] = text.split(mark);
  const whole = (kind === "time" ? secondsIn : integerIn)(before || (fraction ? "0" : ""), notation);
  if (whole === undefined || extra.length > 0 || !/^\d+$/.test(fraction ?? "0")) {
    const [noun, numbers = []] = EXAMPLES[kind] ?? [];
    const examples = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(
      numbers.map((number) => numberText(number, { format })),
    );
    throw new Refusal("invalid_request", `Write ${noun}, such as ${examples}, not “${typed.trim()}”.`);
  }
  return /** @type {`${number}`} */ (`${sign === "-" ? "-" : ""}${whole}${fraction ? `.${fraction}` : ""}`);
}

/** @typedef {ReturnType<typeof notationOf>} Notation */

/**
 * Describes how a locale writes numbers.
 * @param {string} [locale]
 */
function notationOf(locale) {
  const formatter = new Intl.NumberFormat(locale);
  const numerals = Array.from({ length: 10 }, (_, digit) => formatter.format(digit));
  /** Gives every digit, space, minus and apostrophe its ASCII form, and drops the marks that set the direction of text. */
  const simplify = (/** @type {string} */ text) =>
    [...text.replace(/[\uff01-\uff5e\s]/g, (c) => c.normalize("NFKC"))]
      .map((c) => (numerals.includes(c) ? numerals.indexOf(c) : c))
      .join("")
      .replace(/\p{Cf}/gu, "")
      .replace(/[\u2212\u2013]/g, "-")
      .replace(/\u2019/g, "'");
  const parts = formatter.formatToParts(1234567.8);
  const symbol = (/** @type {string} */ type) => simplify(parts.find((part) => part.type === type)?.value ?? "");
  return { formatter, simplify, group: symbol("group"), decimal: symbol("decimal") };
}

/**
 * Takes the sign, and the board's prefix and suffix, off a text. The sign may be on either side of the prefix.
 * @param {string} typed
 * @param {Style["format"]} format
 * @param {Notation} notation
 */
function withoutAffixes(typed, format, { simplify }) {
  // An affix that could be part of a number, such as the suffix ",000", stays.
  const pattern = (affix = "") =>
    /[^\d\s.,'+-]/.test(simplify(affix))
      ? simplify(affix)
          .trim()
          .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
      : "";
  const affixed = new RegExp(
    `^([-+]?) *(?:${pattern(format?.prefix)})? *([-+]?)(.*?) *(?:${pattern(format?.suffix)})?$`,
  );
  const [, outer = "", inner = "", text = ""] = affixed.exec(typed.trim()) ?? [];
  return { sign: outer || inner, text: outer && inner ? "" : text };
}

/**
 * Reads a whole number. Any separators must be where the locale puts them, or between groups of three.
 * @param {string} text
 * @param {Notation} notation
 */
function integerIn(text, { formatter, simplify, group }) {
  const groups = text.replaceAll(group, " ");
  const digits = groups.replaceAll(" ", "");
  if (!/^\d+$/.test(digits)) return undefined;
  const integer = BigInt(digits);
  const valid =
    text === digits || /^[1-9]\d{0,2}( \d{3})+$/.test(groups) || text === simplify(formatter.format(integer));
  return valid ? integer : undefined;
}

/** @param {string} text Such as 45, 1:23 or 2:05:11. */
function secondsIn(text) {
  return CLOCK.test(text) ? text.split(":").reduce((sum, part) => 60n * sum + BigInt(part), 0n) : undefined;
}
