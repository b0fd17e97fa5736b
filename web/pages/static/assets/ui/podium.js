// The steps of a podium. Its styles are in podium.css.

/** @import { Result } from "../contest/types.js" */
/** @import { ScoreFormatter } from "./score.js" */
import { WITHHELD } from "../contest/results.js";
import { element } from "./dom.js";
import { formatInteger, nameAndTag } from "./format.js";

export const PODIUM_PLACES = 3;
const NAMES_PER_PLACE = 3;

/**
 * Returns an item for each of the first three ranks that someone holds.
 * @param {Result[]} rows Best first.
 * @param {ScoreFormatter} formatScore
 */
export function podiumSteps(rows, formatScore) {
  const firstOfEachRank = rows.filter(({ rank }, i) => rank <= PODIUM_PLACES && rank !== rows[i - 1]?.rank);
  return firstOfEachRank.map(({ rank, exactScore, prize }) => {
    const tied = rows.filter((row) => row.rank === rank);
    const names = tied.slice(0, NAMES_PER_PLACE).map(nameLine);
    if (tied.length > NAMES_PER_PLACE) names.push(element("p", {}, "and more"));
    const step = element("div", {}, element("b", {}, formatInteger(rank)), formatScore(exactScore));
    if (prize) step.append(element("small", { title: prize }, prize));
    return element("li", { "data-rank": `${rank}` }, ...names, step);
  });
}

/** @param {Result} row */
function nameLine({ player, name }) {
  if (player === null) return element("p", { class: "withheld" }, WITHHELD);
  const shown = nameAndTag({ player, name });
  return element("p", {}, element("bdi", {}, shown.name), element("span", { class: "guest-tag" }, shown.tag));
}
