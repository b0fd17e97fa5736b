// The viewer's own rank, pinned to the edge of the board. Its styles are in own-rank.css.

/** @import { Me, View } from "../../client.js" */
/** @import { ScoreFormatter } from "./score.js" */
import { hasResult, whyUnranked } from "./columns.js";
import { element, setText } from "./dom.js";
import { displayName, formatInteger } from "./format.js";
import { ScoreText } from "./score-text.js";
import { gapBetween } from "./score.js";

export class OwnRank {
  #rank = element("span", { class: "badge" });
  #name = element("bdi");
  #gap = element("span", { class: "gap" });
  #score = new ScoreText();

  element = element(
    "div",
    { class: "you", part: "you", role: "group", "aria-label": "Your place", hidden: "" },
    element(
      "div",
      {},
      this.#rank,
      element("p", {}, element("span", { class: "who" }, element("strong", {}, "You"), " ", this.#name), this.#gap),
      this.#score.element,
    ),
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
    // An id stands for a name only if a row shows it too.
    setText(this.#name, me.name || me.status || hasResult(me) ? displayName(me) : "");
    setText(this.#gap, whyUnranked(me, view.settings) || describeGap(me, formatScore, view.standings?.final));
    const digits = hasResult(me) ? this.#score.show(formatScore(me.exactScore), view.settings) : this.#score.show("", {});
    this.element.style.setProperty("--digits", `${digits || 1}`);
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
 * @param {boolean} [final] The period is over.
 */
function describeGap({ rank, exactScore, exactAhead }, formatScore, final) {
  if (!rank) return "Not ranked yet";
  if (rank === 1) return final ? "Finished first" : "In the lead";
  if (exactAhead === undefined) return "";
  if (exactAhead === exactScore) return "Behind on the tie-break";
  return `${formatScore(gapBetween(exactAhead, exactScore), "gap")} behind the next place`;
}
