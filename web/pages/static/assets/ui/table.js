// One table of rows, keyed by player. Its styles are in standings.css.

/** @import { Entry, Settings } from "../../client.js" */
/** @import { Note } from "../contest/row-note.js" */
/** @import { Column } from "./columns.js" */
/** @import { ScoreFormatter } from "./score.js" */
import { reorder } from "./animation.js";
import { element } from "./dom.js";
import { Row } from "./row.js";

/** @typedef {{entry: Entry, index: number}} Line A row and its position. Positions that are skipped stay blank. */

/**
 * @typedef {object} Look What all the rows of a board have in common.
 * @property {string} scope When it changes, the rows start afresh, with no arrows.
 * @property {Settings} [settings]
 * @property {string} [heading] What stands above the names, if they are not players'.
 * @property {Column[]} columns
 * @property {(entry: Entry) => Note} noteOf
 * @property {ScoreFormatter} formatScore
 * @property {number} leading The score that fills a row's bar.
 * @property {boolean} decays
 * @property {string} [me]
 */

/**
 * @typedef {object} Part
 * @property {Line[]} lines
 * @property {number} [length] How many rows to leave room for, if more than the lines reach.
 * @property {[from: number, to: number]} [page] Which lines to draw. The others are kept, to show how they moved.
 * @property {boolean} [fromTop] Whether a player who is new to the lines must have moved up.
 */

export class RowTable {
  /** @type {Map<string, Row>} */
  #rows = new Map();
  #heading;
  #head = element("tr");
  #layout = "";
  #range = "";

  body = element("tbody");

  /**
   * @param {string} part The table's class, and its part for the host page's styles.
   * @param {string} label
   * @param {string} [heading] What stands above the names.
   */
  constructor(part, label, heading = label) {
    this.#heading = heading;
    const head = element("thead", { part: "columns" }, this.#head);
    this.element = element("table", { class: part, part, "aria-label": label, hidden: "" }, head, this.body);
  }

  /**
   * Draws some lines, or hides the table if there are none.
   * @param {Part} part
   * @param {Look} look
   * @returns {number} The most characters that a score has at full size.
   */
  show({ lines, length = 0, page, fromTop }, look) {
    const layout = JSON.stringify([look.scope, look.columns]);
    const known = layout === this.#layout ? this.#rows : new Map();
    if (layout !== this.#layout) this.#drawHead(look);
    this.#layout = layout;

    let digits = 1;
    const rows = lines.map(({ entry, index }) => {
      /** @type {Row} */
      const row = known.get(entry.player) ?? new Row(entry.player, look.columns);
      digits = Math.max(digits, row.show(entry, look));
      if (fromTop && entry.rank && known.size > 0 && !known.has(entry.player)) row.mark("up");
      return { player: entry.player, index, row };
    });
    this.#rows = new Map(rows.map(({ player, row }) => [player, row]));

    let next = 0;
    for (const { index, row } of rows) {
      row.element.style.setProperty("--skipped", `${index - next}`);
      next = index + 1;
    }
    this.body.style.setProperty("--rest", `${Math.max(0, length - next)}`);
    this.element.hidden = lines.length === 0 && length === 0;
    const range = length ? `${next}` : "";
    const drawn = (page ? rows.slice(...page) : rows).map(({ row }) => row.element);
    reorder(this.body, drawn, range === this.#range);
    this.#range = range;
    return digits;
  }

  /** @param {Look} look */
  #drawHead({ columns, heading: names = this.#heading }) {
    /** @type {(kind: string, title: string) => HTMLElement} */
    const heading = (kind, title) => element("th", { scope: "col", class: kind }, title);
    this.#head.replaceChildren(
      heading("rank", "Rank"),
      heading("player", names),
      ...columns.map(({ kind, title }) => Object.assign(heading(`extra ${kind}`, title), { title })),
      heading("score", "Score"),
      ...(columns.length > 0 ? [heading("details", "Details")] : []),
    );
  }
}
