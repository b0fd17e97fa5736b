// Reads and words the results of final periods.

/** @import { Client } from "../../client.js" */
/** @import { Query } from "../client/types.js" */
/** @import { OwnResult, Result, Results } from "./types.js" */
import { Refusal } from "../../client.js";
import { displayName } from "../ui/format.js";

const OUTCOMES = { promote: "Went up", stay: "Stayed", demote: "Went down" };

/** What stands for a player who has since been hidden or erased. It does not say which, or why. */
export const WITHHELD = "Name not shown";

/** @param {Result} result */
export const resultName = ({ player, name }) => (player === null ? WITHHELD : displayName({ player, name }));

/** @param {Result} result */
export const formatOutcome = ({ outcome }) => outcome && OUTCOMES[outcome];

/**
 * Returns a page of a period's results, or nothing if they are not recorded.
 * @param {Client} client
 * @param {string} board
 * @param {Query} query
 * @returns {Promise<Results | undefined>}
 */
export function readResults(client, board, query) {
  return client.call("GET", ["boards", board, "results"], { query }).catch((error) => {
    if (error instanceof Refusal && error.code === "results_not_found") return undefined;
    throw error;
  });
}

/**
 * Returns a player's result in one period, if they have one.
 * @param {Client} client
 * @param {string} board
 * @param {string} player
 * @param {{window: string, period?: string}} table Its period is a label.
 * @returns {Promise<OwnResult | undefined>}
 */
export async function findOwnResult(client, board, player, { window, period }) {
  /** @type {{results: OwnResult[]}} */
  const { results } = await client.call("GET", ["boards", board, "players", player, "results"], { query: { window, period } });
  return results[0];
}
