// The cards that edit a board's settings. To add a card, write it in a file of this folder and list it in CARDS.

/** @import { Client, Settings } from "../../../client.js" */
import { Refusal } from "../../../client.js";
import { accessCard } from "./access.js";
import { announceCard } from "./announce.js";
import { datesCard } from "./dates.js";
import { formatCard } from "./format.js";
import { leagueCard } from "./league.js";
import { matchesCard } from "./matches.js";
import { postingCard } from "./posting.js";
import { inPlainWords } from "./refusals.js";
import { scoringCard } from "./scoring.js";
import { storageCard } from "./storage.js";
import { teamsCard } from "./teams.js";
import { tiebreaksCard } from "./tiebreaks.js";
import { windowsCard } from "./windows.js";

/** @typedef {Record<string, any>} Values Settings by name, as the API takes them. A null clears one. */

/**
 * @typedef {object} Saved What a card may use if the board exists.
 * @property {Client} admin
 * @property {(window: string) => void} onWindowRemoved
 */

/**
 * @typedef {object} Card
 * @property {HTMLElement} element
 * @property {Record<string, string>} labels What errors call each of its settings.
 * @property {(draft: Settings) => Values} read Returns its settings, or throws a Refusal. The draft has the values of the
 *   cards before it, so a card may extend one of them, such as `windows`.
 * @property {(draft: Settings) => void} [update] Called after each edit in any card.
 * @property {(changes: Values, current: Settings) => Promise<boolean>} [confirm] Asks before a change that loses data.
 */

/** @typedef {(settings: Settings, saved?: Saved) => Card} CardMaker */

/** @type {CardMaker[]} */
const CARDS = [
  accessCard,
  scoringCard,
  tiebreaksCard,
  formatCard,
  windowsCard,
  datesCard,
  leagueCard,
  teamsCard,
  matchesCard,
  postingCard,
  announceCard,
  storageCard,
];

/** One of each card, filled in with some settings. */
export class Cards {
  #cards;
  #settings;

  /**
   * @param {Settings} settings
   * @param {Saved} [saved]
   */
  constructor(settings, saved) {
    this.#settings = settings;
    this.#cards = CARDS.map((make) => make(settings, saved));
    this.elements = this.#cards.map(({ element }) => element);
    /** @type {Record<string, string>} */
    this.labels = Object.assign({}, ...this.#cards.map(({ labels }) => labels));
    for (const element of this.elements) element.addEventListener("input", () => this.#update());
    this.#update();
  }

  /** @param {{skipRefused?: boolean}} [options] Whether to leave out the cards that cannot be read, and not throw. */
  read({ skipRefused = false } = {}) {
    /** @type {Values} */
    const values = {};
    for (const card of this.#cards) {
      try {
        Object.assign(values, card.read({ ...this.#settings, ...values }));
      } catch (error) {
        if (!skipRefused || !(error instanceof Refusal)) throw error;
      }
    }
    return values;
  }

  /**
   * @param {Values} changes
   * @param {Settings} current
   */
  async confirm(changes, current) {
    for (const card of this.#cards) if (card.confirm && !(await card.confirm(changes, current))) return false;
    return true;
  }

  /**
   * Returns an error in which the server's names for settings are replaced by the cards' labels.
   * @param {unknown} error
   */
  reword(error) {
    return error instanceof Refusal ? new Refusal(error.code, inPlainWords(error.message, this.labels)) : error;
  }

  #update() {
    const draft = { ...this.#settings, ...this.read({ skipRefused: true }) };
    for (const card of this.#cards) card.update?.(draft);
  }
}
