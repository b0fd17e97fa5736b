// One player's row.

/** @import { Entry } from "../../client.js" */
import { element, setText } from "./dom.js";
import { formatInteger, nameAndTag } from "./format.js";
import { flash } from "./animation.js";

const ARROW_MS = 4_000;

export class Row {
  #rank = element("span", { class: "badge" });
  #move = element("span", { class: "move", role: "img", hidden: "" });
  #avatar = element("span", { class: "avatar", "aria-hidden": "true" });
  #name = element("bdi");
  #tag = element("span", { class: "guest-tag" });
  #tiebreak = element("td", { class: "tiebreak" });
  #score = element("span");
  #arrowTimer = 0;
  /** @type {Entry | undefined} */
  #entry;

  element = element(
    "tr",
    { part: "row" },
    element("td", { class: "rank" }, this.#rank, this.#move),
    element("th", { class: "player", scope: "row" }, this.#avatar, this.#name, this.#tag),
    this.#tiebreak,
    element("td", { class: "score" }, this.#score),
  );

  /** @param {string} player */
  constructor(player) {
    this.element.dataset.player = player;
    this.element.style.setProperty("--hue", `${hueOf(player)}`);
  }

  /**
   * @param {Entry} entry
   * @param {{score: string, tiebreak: string}} texts The numbers as they are to be shown.
   * @param {number} share How much of the row its bar fills, from 0 to 1.
   * @param {boolean} steady False for a decayed score, which falls without any write.
   */
  show(entry, { score, tiebreak }, share, steady) {
    const before = this.#entry;
    this.#entry = entry;
    this.element.dataset.rank = `${entry.rank}`;
    this.element.style.setProperty("--share", `${share}`);
    setText(this.#rank, formatInteger(entry.rank));
    setText(this.#tiebreak, tiebreak);
    setText(this.#score, score);

    const { name, tag } = nameAndTag(entry);
    setText(this.#tag, tag);
    if (name !== this.#name.title) {
      this.#name.textContent = this.#name.title = name;
      this.#avatar.textContent = initialOf(name);
    }
    if (!before) return;
    if (steady ? before.exactScore !== entry.exactScore : before.score < entry.score) flash(this.#score);
    if (before.rank !== entry.rank) {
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

const graphemes = new Intl.Segmenter();

/** @param {string} name */
function initialOf(name) {
  return graphemes.segment(name).containing(0)?.segment ?? "";
}
