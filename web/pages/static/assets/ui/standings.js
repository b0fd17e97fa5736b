// The table of a view: rows keyed by player, in rank order. Its styles are in standings.css.

/** @import { View } from "../../client.js" */
/** @import { ScoreFormatter } from "./score.js" */
import { element, setText } from "./dom.js";
import { formatInteger } from "./format.js";
import { reorder } from "./animation.js";
import { Row } from "./row.js";
import { formatMilliseconds } from "./score.js";

export class StandingsTable {
  /** @type {Map<string, Row>} */
  #rows = new Map();
  #body = element("tbody");
  #tiebreakHeading = element("th", { scope: "col", class: "tiebreak" });
  /** @type {string | undefined} */
  #period;

  element = element(
    "div",
    { class: "standings", hidden: "" },
    element(
      "table",
      { "aria-label": "Standings" },
      element(
        "thead",
        { part: "columns" },
        element(
          "tr",
          {},
          element("th", { scope: "col", class: "rank" }, "Rank"),
          element("th", { scope: "col", class: "player" }, "Player"),
          this.#tiebreakHeading,
          element("th", { scope: "col", class: "score" }, "Score"),
        ),
      ),
      this.#body,
    ),
  );

  /**
   * Shows a view's entries, or hides the table if there are none.
   * @param {View} view
   * @param {{formatScore: ScoreFormatter, page: [from: number, to: number], me?: string, timed?: boolean}} options
   *   `timed` says that the tie-break is in milliseconds.
   */
  show({ standings, settings }, { formatScore, page, me, timed }) {
    const entries = standings?.entries ?? [];
    // A new period gets new rows, so that no arrows show.
    const known = standings?.period === this.#period ? this.#rows : new Map();
    this.#period = standings?.period;
    const lines = entries.map((entry) => ({ entry, row: known.get(entry.player) ?? new Row(entry.player) }));
    this.#rows = new Map(lines.map(({ entry, row }) => [entry.player, row]));
    this.element.hidden = entries.length === 0;
    reorder(
      this.#body,
      lines.slice(...page).map(({ row }) => row.element),
    );

    const hasTiebreak = Boolean(settings?.tiebreak) || entries.some((entry) => entry.tiebreak !== undefined);
    // A score to par is no amount, so it has no bar.
    const leading = settings?.format?.kind === "par" ? 0 : (entries[0]?.score ?? 0);
    let digits = 1;
    for (const { entry, row } of lines) {
      const score = formatScore(entry.exactScore);
      const tiebreak = timed ? formatTime(entry.tiebreak) : formatInteger(entry.tiebreak ?? 0);
      row.show(entry, { score, tiebreak }, shareOf(entry.score, leading), !standings?.as_of);
      row.element.ariaCurrent = entry.player === me ? "true" : null;
      if (known.size > 0 && !known.has(entry.player)) row.mark("up");
      digits = Math.max(digits, score.length + (hasTiebreak ? tiebreak.length : 0));
    }
    setText(this.#tiebreakHeading, timed ? "Time" : "Tie-break");
    this.element.classList.toggle("has-tiebreak", hasTiebreak);
    this.element.style.setProperty("--digits", `${digits}`);
  }
}

/**
 * Returns how near a score is to the leader's, from 0 to 1, in either sort order. It is 0 unless both are positive.
 * @param {number} score
 * @param {number} leading
 */
function shareOf(score, leading) {
  return score > 0 && leading > 0 ? Math.min(score / leading, leading / score) : 0;
}

/** @param {number} [milliseconds] Zero for a player who has no right answer. */
function formatTime(milliseconds) {
  return milliseconds ? formatMilliseconds(milliseconds) : "–";
}
