// Fields for numbers. The browser's own reads 2.100 by rules of its own, and rounds to 15 digits, so these are text.

/** @import { Digits, Style } from "./score.js" */
import { Refusal } from "../../client.js";
import { exact } from "./exact-json.js";
import { FieldRefusal, input } from "./form.js";
import { formatInteger } from "./format.js";
import { numberText, parseNumber } from "./number-text.js";

/** Between the numbers of a list. A comma may be part of a number, so it separates only before a space. */
const SEPARATOR = /,? +|[;\n] */;

/**
 * @param {Digits | undefined} value
 * @param {Style} [style]
 * @param {Record<string, string>} [attributes]
 */
export const numberInput = (value, style, attributes) => input(numberText(value, style), attributes);

/** @param {Digits[] | undefined} values */
export const numbersInput = (values) => input(values?.map((value) => numberText(value)).join("; "));

/**
 * @param {number | undefined} value
 * @param {Record<string, string>} [attributes]
 */
export const wholeInput = (value, attributes) => numberInput(value, {}, { inputmode: "numeric", ...attributes });

/**
 * Returns a field's number for `exactBody`, or undefined if it is empty. It throws a FieldRefusal for any other text.
 * @param {HTMLInputElement} control
 * @param {Style} [style]
 */
export function readNumber(control, style) {
  return control.value.trim() ? parseIn(control, control.value, style) : undefined;
}

/**
 * As `readNumber`, for a list with semicolons or spaces between its numbers.
 * @param {HTMLInputElement} control
 */
export function readNumbers(control) {
  const typed = control.value.trim().split(SEPARATOR).filter(Boolean);
  return typed.length > 0 ? typed.map((text) => parseIn(control, text)) : undefined;
}

/**
 * As `readNumber`, for a whole number in a range.
 * @param {HTMLInputElement} control
 * @param {number} min
 * @param {number} max
 */
export function readWhole(control, min, max) {
  const value = readNumber(control);
  if (value === undefined || (Number.isInteger(value) && value >= min && value <= max)) return value;
  const range = `from ${formatInteger(min)} to ${formatInteger(max)}`;
  throw new FieldRefusal(control, `“${control.labels?.[0]?.textContent}” takes a whole number ${range}.`);
}

/**
 * As `readNumber`, for a part of a field's text.
 * @param {HTMLElement} control
 * @param {string} text
 * @param {Style} [style]
 */
export function parseIn(control, text, style) {
  try {
    return exact(parseNumber(text, style));
  } catch (error) {
    throw error instanceof Refusal ? new FieldRefusal(control, error.message) : error;
  }
}
