// The rows of an element: the ranked players, the viewer's neighbours, and the unranked players. It has up to two
// sockets of its own, which are open only while their rows are shown.

/** @import { Client } from "../client.js" */
/** @import { BoardState } from "./element.js" */
/** @import { Rows } from "./subscription.js" */
/** @import { Pager } from "./ui/pager.js" */
/** @import { ScoreFormatter } from "./ui/score.js" */
/** @import { Look, Part } from "./ui/table.js" */
import { neighbourLines, rankedLines, toLines } from "./sections.js";
import { Subscription } from "./subscription.js";
import { columnsOf, teamColumns } from "./ui/columns.js";
import { windowOf } from "./ui/format.js";
import { Scroller } from "./ui/scroller.js";
import { Standings } from "./ui/standings.js";
import { RowTable } from "./ui/table.js";

/**
 * @typedef {object} Options
 * @property {string} [token]
 * @property {string} [me]
 * @property {number} limit
 * @property {number} around
 * @property {boolean} canScroll Whether the viewer may ask for more rows.
 * @property {boolean} isQuiz
 * @property {boolean} fit
 * @property {number} turnMs
 */

export class Listing {
  #ranked = new RowTable("ranked", "Standings", "Player");
  #neighbours = new RowTable("neighbours", "Around you");
  #unranked = new RowTable("unranked", "Not ranked");
  #rankedScroller;
  #unrankedScroller;
  #rankedRange;
  #unrankedRange;
  #standings;

  /**
   * @param {Client} client
   * @param {() => void} redraw
   */
  constructor(client, redraw) {
    this.#rankedScroller = new Scroller(this.#ranked.body, redraw);
    this.#unrankedScroller = new Scroller(this.#unranked.body, redraw);
    this.#rankedRange = new Subscription(client, redraw);
    this.#unrankedRange = new Subscription(client, redraw);
    const parts = [this.#ranked, this.#rankedScroller, this.#neighbours, this.#unranked, this.#unrankedScroller];
    const children = parts.map((part) => part.element);
    this.#standings = new Standings(children, redraw);
    this.element = this.#standings.element;
  }

  /** Whether the viewer has asked for more rows. */
  get isExpanded() {
    return Boolean(this.#rankedScroller.range ?? this.#unrankedScroller.range);
  }

  /** The viewer's own row, if it is drawn. */
  get ownRow() {
    return this.element.querySelector("[aria-current]");
  }

  collapse() {
    this.#rankedScroller.close();
    this.#unrankedScroller.close();
  }

  /** Closes the sockets. What is drawn stays. */
  stop() {
    this.collapse();
    this.#rankedRange.close();
    this.#unrankedRange.close();
  }

  /**
   * Opens and closes sockets to suit a view.
   * @param {BoardState} shown
   * @param {Options} options
   * @returns {Rows | undefined} Rows that are out of date, if there are any.
   */
  follow({ board, table, scope, standings, unranked, paused }, { token, limit, canScroll }) {
    if (!standings || !canScroll) this.collapse();
    const [query, range] = [{ ...table, ...scope, settings: false }, this.#rankedScroller.range];
    const unrankedQuery = { ...query, unranked: true, limit, ...this.#unrankedScroller.range };
    this.#rankedRange.follow(board, range && { ...query, ...range }, token);
    this.#unrankedRange.follow(board, standings && unranked ? unrankedQuery : undefined, token);
    const views = [this.#rankedRange.read(paused), this.#unrankedRange.read(paused)];
    return views.find(({ state }) => state === "reconnecting");
  }

  /**
   * @param {BoardState} shown
   * @param {Options & Pick<Look, "noteOf">} options
   * @param {ScoreFormatter} formatScore
   * @param {Pager} pager
   */
  show(shown, { me, limit, around, canScroll, isQuiz, fit, turnMs, noteOf }, formatScore, pager) {
    const { board, table, scope, settings, standings, paused } = shown;
    const top = standings?.entries ?? [];
    const ranked = rankedLines(shown, this.#rankedRange.read(paused), windowOf(shown));
    const { standings: others, offset } = this.#unrankedRange.read(paused);
    const unranked = toLines(others?.entries, offset);
    // A screen has one table, which it turns page by page.
    const paged = toLines([...top, ...(others?.entries ?? [])]);
    const page = pager.show(paged.length, { fit, limit, turnMs, extra: this.#standings.extraHeight });

    const length = this.#rankedScroller.show(top.length, standings?.total ?? 0, canScroll);
    const unrankedLength = this.#unrankedScroller.show(limit, others?.total ?? 0, canScroll);
    this.#ranked.body.ariaBusy = `${this.#rankedRange.isLoading}`;
    this.#unranked.body.ariaBusy = `${this.#unrankedRange.isLoading}`;
    /** @type {[RowTable, Part][]} */
    const tables = [
      [this.#ranked, { lines: fit ? paged : ranked, page: fit ? page : undefined, length, fromTop: !length }],
      [this.#neighbours, { lines: fit ? [] : neighbourLines(standings && shown.me, around, ranked) }],
      [this.#unranked, { lines: fit ? [] : unranked, length: unrankedLength }],
    ];
    this.#standings.show(tables, {
      scope: JSON.stringify([board, table, scope, standings?.period, limit]),
      settings,
      heading: scope?.of && "Team",
      columns: scope?.of ? teamColumns(settings) : columnsOf(settings, top, isQuiz),
      noteOf,
      formatScore,
      // A score to par is no amount, so it has no bar.
      leading: settings?.format?.kind === "par" ? 0 : (top[0]?.score ?? 0),
      decays: Boolean(standings?.as_of),
      me,
    });
  }
}
