// The viewer's own rank, pinned to the edge of the board. Its styles are in own-rank.css.

/** @import { Me, View } from "../../client.js" */
/** @import { ScoreFormatter } from "./score.js" */
import { element, setText } from "./dom.js";
import { formatInteger } from "./format.js";
import { gapBetween } from "./score.js";

export class OwnRank {
  #rank = element("span", { class: "badge" });
  #gap = element("span", { class: "gap" });
  #score = element("b");

  element = element(
    "div",
    { class: "you", part: "you", role: "group", "aria-label": "Your place", hidden: "" },
    this.#rank,
    element("strong", {}, "You"),
    this.#gap,
    this.#score,
  );

  /**
   * @param {View} view
   * @param {ScoreFormatter} formatScore
   */
  show(view, formatScore) {
    const me = ownRow(view);
    this.element.hidden = !me;
    if (!me) return;
    this.element.dataset.rank = `${me.rank}`;
    setText(this.#rank, me.rank ? formatInteger(me.rank) : "–");
    setText(this.#gap, describeGap(me, formatScore));
    setText(this.#score, me.rank ? formatScore(me.exactScore) : "");
  }
}

/**
 * Returns the viewer's rank and score. Their row is preferred to `me`, which arrives in a separate frame and could
 * briefly disagree with it.
 * @param {View} view
 * @returns {Me | undefined}
 */
function ownRow({ me, standings }) {
  const own = standings?.entries.find((entry) => entry.player === me?.player);
  if (!own) return standings && me;
  return { ...own, exactAhead: standings?.entries.findLast((entry) => entry.rank < own.rank)?.exactScore };
}

/**
 * @param {Me} me
 * @param {ScoreFormatter} formatScore
 */
function describeGap({ rank, exactScore, exactAhead }, formatScore) {
  if (!rank) return "Not ranked yet";
  if (rank === 1) return "In the lead";
  if (exactAhead === undefined) return "";
  if (exactAhead === exactScore) return "Behind on the tie-break";
  return `${formatScore(gapBetween(exactAhead, exactScore), "gap")} behind the next place`;
}
