// Reads and writes JSON without rounding. A JavaScript number holds 15 digits for certain, and a score may have 16.

const SAFE_DIGITS = 15;

/** A number that is kept as its digits. */
class LongNumber {
  /** @param {string} digits */
  constructor(digits) {
    this.digits = digits;
  }

  toString() {
    return this.digits;
  }
}

/**
 * Returns a value that stands for some digits in `exactText` and `exactBody`. A template string gives the digits back.
 * @param {string} digits A number as JSON writes it.
 */
export function exact(digits) {
  const significant = digits.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");
  return /** @type {number} */ (significant.length > SAFE_DIGITS ? new LongNumber(digits) : Number(digits));
}

/**
 * Parses JSON, and makes each number `exact`. An older browser gives no source text, and is exact to 15 digits.
 * @param {string} text
 * @returns {any}
 */
export function parseExact(text) {
  /** @type {(key: string, value: unknown, context?: {source?: string}) => unknown} */
  const revive = (_, value, context) => (typeof value === "number" && context?.source ? exact(context.source) : value);
  return JSON.parse(text, revive);
}

/**
 * Writes a value as JSON. Keys are sorted, so that equal values give equal texts.
 * @param {unknown} value
 * @returns {string}
 */
export function exactText(value) {
  if (value instanceof LongNumber) return value.digits;
  if (Array.isArray(value)) return `[${value.map(exactText)}]`;
  if (!value || typeof value !== "object") return JSON.stringify(value ?? null);
  const given = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${given.map(([key, member]) => `${JSON.stringify(key)}:${exactText(member)}`).sort()}}`;
}

/**
 * Returns the body of a call.
 * @param {unknown} value
 */
export const exactBody = (value) => new Blob([exactText(value)], { type: "application/json" });
