// The table of a view: rows keyed by player, in rank order. Its styles are in standings.css.

/** @import { Entry, Settings } from "../client/api.js" */
import { element } from "./dom.js";
import { formatWhole, scoreFormatter } from "./format.js";
import { arrange } from "./motion.js";
import { Row } from "./row.js";

export class StandingsTable {
  /** @type {Map<string, Row>} */
  #rows = new Map();
  #body = element("tbody");

  element = element(
    "div",
    { class: "standings", hidden: "" },
    element(
      "table",
      { "aria-label": "Standings" },
      element(
        "thead",
        {},
        element(
          "tr",
          {},
          element("th", { scope: "col", class: "rank" }, "Rank"),
          element("th", { scope: "col", class: "player" }, "Player"),
          element("th", { scope: "col", class: "tiebreak" }, "Tie-break"),
          element("th", { scope: "col", class: "score" }, "Score"),
        ),
      ),
      this.#body,
    ),
  );

  /**
   * Moves the table to these entries, and hides it when there are none.
   * @param {Entry[]} entries
   * @param {Settings} [settings]
   */
  show(entries, settings) {
    const known = this.#rows;
    const lines = entries.map((entry) => ({ entry, row: known.get(entry.player) ?? new Row(entry.player) }));
    this.#rows = new Map(lines.map(({ entry, row }) => [entry.player, row]));
    this.element.hidden = entries.length === 0;
    arrange(
      this.#body,
      lines.map(({ row }) => row.element),
    );

    const formatScore = scoreFormatter(settings);
    const hasTiebreak = Boolean(settings?.tiebreak) || entries.some((entry) => entry.tiebreak !== undefined);
    let digits = 1;
    for (const { entry, row } of lines) {
      const score = formatScore(entry);
      row.show(entry, score, shareOf(entry.score, entries[0]?.score ?? 0));
      if (known.size > 0 && !known.has(entry.player)) row.mark("up");
      digits = Math.max(digits, score.length + (hasTiebreak ? formatWhole(entry.tiebreak ?? 0).length : 0));
    }
    this.element.classList.toggle("has-tiebreak", hasTiebreak);
    this.element.style.setProperty("--digits", `${digits}`);
  }
}

/**
 * How near a score is to the leading one, whether high or low scores lead. A ratio means nothing unless both are positive.
 * @param {number} score
 * @param {number} leading
 */
function shareOf(score, leading) {
  return score > 0 && leading > 0 ? Math.min(score / leading, leading / score) : 0;
}
