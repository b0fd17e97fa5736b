// Finds players. The server can only look up an id, so a search by name scans a table from the top.

/** @import { Client, Entry } from "../../client.js" */
/** @import { Table } from "../element.js" */
import { Refusal } from "../../client.js";
import { displayName } from "../ui/format.js";

/** @typedef {{player: string, name?: string, hidden?: boolean, period?: string} & Partial<Entry>} PlayerResult It has no rank if the player has no visible row. */

export const RESULTS_PER_PAGE = 25;
const ROWS_PER_REQUEST = 1_000;
const MAX_ROWS_PER_SCAN = 10_000;

/**
 * Looks up an exact id, hidden or not.
 * @param {Client} admin
 * @param {string} board
 * @param {Table} table
 * @param {string} player
 * @returns {Promise<PlayerResult | undefined>}
 */
export async function lookUp(admin, board, table, player) {
  const path = ["boards", board, "players", player];
  try {
    return await admin.call("GET", path, { query: table });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.code !== "player_not_found") return undefined; // The text cannot be an id.
  }
  // An empty PATCH changes nothing, and is the only call that describes a player who has no visible row.
  const found = await admin.call("PATCH", path, { body: {} });
  return found.hidden || found.name ? found : undefined;
}

/** @param {string} text */
const normalizeText = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** Scans a table for rows whose id or name contains some text, ignoring case and accents. */
export class Search {
  /** @type {string | undefined} */
  #after;
  #read;
  #text;

  /** The number of rows scanned so far, and the number in the table. */
  searched = 0;
  total = 0;
  finished = false;

  /**
   * @param {Client} admin
   * @param {string} board
   * @param {Table} table
   * @param {string} text An empty text matches every row.
   */
  constructor(admin, board, table, text) {
    const limit = text ? ROWS_PER_REQUEST : RESULTS_PER_PAGE;
    this.#read = () => admin.entries(board, { ...table, limit, after: this.#after, fresh: true });
    this.#text = normalizeText(text);
  }

  /**
   * Continues until it has found a page of results, or has scanned MAX_ROWS_PER_SCAN rows.
   * @param {(found: PlayerResult[]) => void} onFound
   */
  async more(onFound) {
    const stop = this.searched + MAX_ROWS_PER_SCAN;
    for (let found = 0; !this.finished && found < RESULTS_PER_PAGE && this.searched < stop;) {
      const { entries, total, next, period } = await this.#read();
      const matches = entries.filter((entry) =>
        normalizeText(`${entry.player}\n${displayName(entry)}`).includes(this.#text),
      );
      [this.#after, this.total, this.finished] = [next, total, !next];
      this.searched += entries.length;
      found += matches.length;
      onFound(matches.map((entry) => ({ ...entry, period })));
    }
  }
}
