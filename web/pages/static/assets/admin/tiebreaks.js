// Names the tie-breaks of a row or a score.

/** @import { Settings } from "../../client.js" */
import { numberText } from "../ui/number-text.js";

/**
 * Gives ["Wins 3", "Days 2.5"].
 * @param {Settings} settings
 * @param {number | number[] | undefined} values
 */
export function tiebreakFacts({ tiebreak: rule }, values = []) {
  const rules = Array.isArray(rule) ? rule : [];
  return [values].flat().map((value, i) => {
    const { name, decimals } = rules[i] ?? { name: "Tie-break" };
    return `${name} ${numberText(value, { decimals })}`;
  });
}
