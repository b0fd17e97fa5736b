// Reads and describes the entries of a list of scores: a board's, or one player's.

/** @import { Client, Settings } from "../../client.js" */
/** @import { Question } from "../quiz/live.js" */
/** @import { KeptScore } from "./score-actions.js" */
import { Outage } from "../../client.js";
import { element } from "../ui/dom.js";
import { parseExact } from "../ui/exact-json.js";
import { formatInstant, formatInteger } from "../ui/format.js";
import { scoreFormatter } from "../ui/score.js";
import { tiebreakFacts } from "./tiebreaks.js";
import { describeTable } from "./table.js";

const PAGE_SIZE = 50;

/** @param {KeptScore} entry */
const questionOf = ({ id = "" }) => /^question:([\w-]+)/.exec(id)?.[1];

export class ScoreList {
  #admin;
  #settings;
  #path;
  #formatScore;
  /** @type {Question[] | undefined} */
  #questions;

  /**
   * @param {Client} admin
   * @param {Settings} settings
   * @param {string[]} path That of the list, under the board's.
   */
  constructor(admin, settings, path) {
    this.#admin = admin;
    this.#settings = settings;
    this.#path = ["boards", settings.name, ...path];
    this.#formatScore = scoreFormatter(settings);
  }

  /**
   * Reads a page, struck scores included. It keeps every digit, because an edit sends the numbers back.
   * @param {string} [after]
   * @returns {Promise<{items: KeptScore[], next?: string}>}
   */
  async read(after) {
    const { name, history: kept } = this.#settings;
    const query = kept === "all" ? { after, struck: true, limit: PAGE_SIZE } : { limit: kept };
    const response = await this.#admin.request("GET", this.#path, { query });
    const text = await response
      .text()
      .catch((cause) => Promise.reject(new Outage("The reply was cut off.", { cause })));
    const { scores, history, next } = parseExact(text);
    const items = scores ?? history;
    if (items.some(questionOf)) {
      this.#questions ??= (await this.#admin.call("GET", ["boards", name, "questions"])).questions;
    }
    return { items, next };
  }

  /**
   * Says what an entry is, unless it is a plain score.
   * @param {KeptScore} entry
   */
  kindOf(entry) {
    const { corrects, leaves, match, event, count = 1 } = entry;
    if (corrects) return `Corrected in ${describeTable(this.#settings, corrects)}`;
    if (leaves) return `Taken out of ${leaves}`;
    if (match) return "Match";
    if (!questionOf(entry)) return event && count !== 1 ? `${formatInteger(count)} × ${event}` : event;
    const index = this.#questions?.findIndex(({ id }) => id === questionOf(entry)) ?? -1;
    return index < 0
      ? "A question that has been deleted"
      : `Question ${index + 1}: ${this.#questions?.[index]?.prompt}`;
  }

  /**
   * An entry's status or score. On an Elo board a match's score is a change of rating, so it has a sign.
   * @param {KeptScore} entry
   */
  valueOf({ status, score, match }) {
    if (status || score === undefined) return status ?? "";
    return `${match && this.#settings.elo && score > 0 ? "+" : ""}${this.#formatScore(`${score}`)}`;
  }

  /** @param {KeptScore} entry */
  valueElement(entry) {
    return element("b", {}, entry.struck ? element("s", {}, this.valueOf(entry)) : this.valueOf(entry));
  }

  /** @param {KeptScore} entry */
  factsOf(entry) {
    return [
      entry.struck ? "Struck" : entry.edited && "Edited",
      formatInstant(Date.parse(entry.at)),
      ...(entry.match || questionOf(entry) ? [] : tiebreakFacts(this.#settings, entry.tiebreak)),
      entry.segments?.join(", "),
      entry.import ? "From a file" : entry.by === "token" ? "Posted by the player" : entry.key,
    ];
  }
}
