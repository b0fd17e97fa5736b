// The types of prizes, results, leagues and teams.

/** @typedef {{name: string, ranks?: [number, number], top_percent?: number, tier?: string}} Prize */

/** @typedef {{window: string, tiers: string[], size: number, promote?: number, demote?: number}} League */

/** @typedef {{operator: "sum" | "average", best?: number}} Teams */

/** @typedef {"promote" | "stay" | "demote"} Zone */

/**
 * @typedef {object} Group The league group that some standings show.
 * @property {string} tier
 * @property {string} group
 * @property {number} size
 * @property {number} [promote_to] The last place that goes up.
 * @property {number} [demote_from] The first place that goes down.
 */

/**
 * @typedef {object} Result One place in a final period.
 * @property {number} rank
 * @property {string | null} player Null for one who has since been hidden or erased.
 * @property {`${number}`} exactScore
 * @property {string} [name]
 * @property {string} [prize]
 * @property {string} [tier]
 * @property {string} [group]
 * @property {Zone} [outcome]
 */

/** @typedef {Result & {window: string, period?: string, claimed?: boolean}} OwnResult One of a player's results. */

/** @typedef {{window: string, period?: string, total: number, results: Result[], next?: string}} Results */

export {};
