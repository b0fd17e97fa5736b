// One player's row.

/** @import { Entry } from "../../client.js" */
/** @import { Column } from "./columns.js" */
/** @import { Look } from "./table.js" */
import { RowNote } from "../contest/row-note.js";
import { flash } from "./animation.js";
import { hasResult, whyUnranked } from "./columns.js";
import { element, setText } from "./dom.js";
import { formatInteger, nameAndTag } from "./format.js";
import { ScoreText } from "./score-text.js";

const ARROW_MS = 4_000;
/** A decayed score has 12 digits, so a smaller rise than this is an effect of rounding. */
const ROUNDING = 1e-9;
/** A flag, or a character with its accents and whatever is joined to it. Firefox before 125 has no `Intl.Segmenter`. */
const INITIAL = /^(\p{RI}{2}|.(\p{M}|\p{Emoji_Modifier}|[\u{e0020}-\u{e007f}]|\u200d.)*)/u;

export class Row {
  #rank = element("span", { class: "badge" });
  #move = element("span", { class: "move", role: "img", hidden: "" });
  #avatar = element("span", { class: "avatar", "aria-hidden": "true" });
  #name = element("bdi");
  #tag = element("span", { class: "guest-tag" });
  #status = element("span", { class: "reason" });
  #note = new RowNote();
  #score = new ScoreText();
  #cells;
  #arrowTimer = 0;
  /** @type {Entry | undefined} */
  #entry;

  /**
   * @param {string} player
   * @param {Column[]} columns
   */
  constructor(player, columns) {
    // Each value is drawn twice: in its column, and with its title on the second line of a narrow row.
    this.#cells = columns.map(({ kind, title }) => {
      return { title, cell: element("td", { class: `extra ${kind}` }), copy: element("b") };
    });
    const labelled = this.#cells.map(({ title, copy }) => element("span", {}, element("span", {}, title), " ", copy));
    this.element = element(
      "tr",
      { part: "row", "data-player": player },
      element("td", { class: "rank" }, this.#rank, this.#status, this.#move),
      element("th", { class: "player", scope: "row" }, this.#avatar, this.#name, this.#tag, ...this.#note.elements),
      ...this.#cells.map(({ cell }) => cell),
      element("td", { class: "score" }, this.#score.element),
      ...(columns.length > 0 ? [element("td", { class: "details" }, ...labelled)] : []),
    );
    this.element.style.setProperty("--hue", `${hueOf(player)}`);
  }

  /**
   * @param {Entry} entry
   * @param {Look} look
   * @returns {number} How many characters of the score are at full size.
   */
  show(entry, { settings, columns, formatScore, leading, decays, me, noteOf }) {
    const before = this.#entry;
    this.#entry = entry;
    this.element.dataset.rank = `${entry.rank}`;
    this.element.ariaCurrent = entry.player === me ? "true" : null;
    this.element.style.setProperty("--share", `${entry.rank ? shareOf(entry.score, leading) : 0}`);
    setText(this.#rank, entry.rank ? formatInteger(entry.rank) : "–");
    const reason = whyUnranked(entry, settings);
    setText(this.#status, reason);
    [this.#rank.hidden, this.#status.hidden] = [Boolean(reason), !reason];
    for (const [i, { cell, copy }] of this.#cells.entries()) {
      const text = columns[i]?.text(entry) ?? "";
      setText(cell, text);
      setText(copy, text);
    }

    const { name, tag } = nameAndTag(entry);
    setText(this.#tag, tag);
    this.#note.show(noteOf(entry), name);
    if (name !== this.#name.title) {
      this.#name.textContent = this.#name.title = name;
      this.#avatar.textContent = INITIAL.exec(name)?.[0] ?? "";
    }
    if (before) this.#markChanges(before, entry, decays);
    return hasResult(entry) ? this.#score.show(formatScore(entry.exactScore), settings) : this.#score.show("–", {});
  }

  /**
   * @param {Entry} before
   * @param {Entry} entry
   * @param {boolean} decays A decayed score falls without any write.
   */
  #markChanges(before, entry, decays) {
    const rose = entry.score - before.score > ROUNDING * Math.abs(before.score);
    if (decays ? rose : before.exactScore !== entry.exactScore) flash(this.#score.element);
    if (before.rank && entry.rank && before.rank !== entry.rank) {
      this.mark(entry.rank < before.rank ? "up" : "down", formatInteger(Math.abs(entry.rank - before.rank)));
    }
  }

  /**
   * Shows an arrow for a few seconds.
   * @param {"up" | "down"} direction
   * @param {string} [places] Unknown for a player who came from outside the view.
   */
  mark(direction, places = "") {
    this.element.dataset.move = direction;
    this.#move.textContent = places;
    this.#move.setAttribute("aria-label", `${direction} ${places}`.trim());
    this.#move.hidden = false;
    clearTimeout(this.#arrowTimer);
    this.#arrowTimer = setTimeout(() => {
      delete this.element.dataset.move;
      this.#move.hidden = true;
    }, ARROW_MS);
  }
}

/**
 * A player has the same colour on every screen, which helps the eye follow a moving row.
 * @param {string} player
 */
function hueOf(player) {
  let hue = 0;
  for (let i = 0; i < player.length; i++) hue = ((hue + player.charCodeAt(i)) * 137) % 360;
  return hue;
}

/**
 * Returns how near a score is to the leader's, from 0 to 1, in either sort order. It is 0 unless both are positive.
 * @param {number} score
 * @param {number} leading
 */
function shareOf(score, leading) {
  return score > 0 && leading > 0 ? Math.min(score / leading, leading / score) : 0;
}
