// Writes places as English ordinals.

import { formatInteger } from "./format.js";

const rules = new Intl.PluralRules("en", { type: "ordinal" });
/** @type {Record<string, string>} */
const SUFFIXES = { one: "st", two: "nd", few: "rd" };

/**
 * Gives "2nd" or "1,011th".
 * @param {number} place
 */
export const ordinal = (place) => formatInteger(place) + (SUFFIXES[rules.select(place)] ?? "th");
