// Finds players by name or by id.

/** @import { Client, Entry } from "../../client.js" */
/** @import { Table } from "../element.js" */
import { Refusal } from "../../client.js";
import { parseSearch } from "../ui/format.js";

/** @typedef {{player: string, hidden?: boolean, period?: string} & Partial<Entry>} PlayerResult It has no rank if the player has no visible row. */

/** The most players that a search gives. */
const MAX_FOUND = 100;

/**
 * Describes a player as they are now, hidden or not. It gives nothing if they have no row, no name and are not hidden.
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
    if (!(error instanceof Refusal) || error.code !== "player_not_found") throw error;
  }
  // An empty PATCH changes nothing, and is the only call that describes a player who has no visible row.
  const found = await admin.call("PATCH", path, { body: {} });
  return found.hidden || found.name ? found : undefined;
}

/**
 * Finds the player with exactly that id, and those with a word of their name that starts so. A guest's tag may follow.
 * @param {Client} admin
 * @param {string} board
 * @param {Table} table
 * @param {string} text
 * @returns {Promise<{players: PlayerResult[], complete: boolean, settling?: boolean, idChecked: boolean}>} It is settling
 *   while the server indexes the names. A scorekeeper's key cannot check the id of a player who has no visible row.
 */
export async function findPlayers(admin, board, table, text) {
  const { name, fits } = parseSearch(text);
  let idChecked = true;
  /** @type {[PlayerResult | undefined, {entries: PlayerResult[], partial?: boolean, settling?: boolean}]} */
  const [exact, { entries, partial, settling }] = await Promise.all([
    lookUp(admin, board, table, text).catch((error) => {
      if (error instanceof Refusal && error.code === "invalid_request") return undefined; // The text cannot be an id.
      if (!(error instanceof Refusal) || error.code !== "forbidden") throw error;
      idChecked = false;
      return undefined;
    }),
    admin.call("GET", ["boards", board, "players"], { query: { ...table, name, limit: MAX_FOUND } }),
  ]);
  const named = entries.filter((found) => found.player !== exact?.player && fits(found));
  const complete = !partial && entries.length < MAX_FOUND;
  return { players: exact ? [exact, ...named] : named, complete, settling, idChecked };
}
