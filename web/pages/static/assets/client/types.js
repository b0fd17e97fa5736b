// The types of the API's replies and of the client's results.

/** @import { Group, League, Prize, Teams } from "../contest/types.js" */

/**
 * @typedef {object} Settings
 * @property {string} name
 * @property {string} title
 * @property {boolean} public
 * @property {"desc" | "asc"} order
 * @property {"add" | "average" | "best" | "latest"} operator
 * @property {number} [count_best]
 * @property {number} [min_scores]
 * @property {number} decimals
 * @property {Format} [format]
 * @property {{min?: number, max?: number}} [bounds]
 * @property {"asc" | "desc" | Tiebreak[]} [tiebreak]
 * @property {WindowSpec[]} windows The first is the default.
 * @property {string} [opens_at]
 * @property {string} [closes_at]
 * @property {Record<string, number>} [events]
 * @property {"server" | "events" | "scores"} submit
 * @property {boolean} guests
 * @property {boolean} votes
 * @property {boolean} round
 * @property {"shared" | "dense" | "first"} ties
 * @property {string} timezone
 * @property {number} rate
 * @property {number | "all"} history
 * @property {number} shards
 * @property {number[]} [places]
 * @property {{start?: number, k?: number}} [elo]
 * @property {League} [league]
 * @property {Teams} [teams]
 * @property {number} [announce]
 * @property {boolean} [settling] The board is being ranked again.
 */

/** @typedef {{name: string, order: "asc" | "desc", decimals?: number}} Tiebreak */

/** @typedef {{kind: "number" | "time" | "par", prefix?: string, suffix?: string}} Format How pages show scores. */

/**
 * @typedef {{name: string, title?: string, every?: string, carry?: number, grace?: string, keep?: number, last?: string,
 *   step?: string, decay?: number, per?: string, sum?: string, periods?: number, weights?: number[], prizes?: Prize[]}} WindowSpec
 */

/**
 * @typedef {object} Entry
 * @property {number} rank It is null in a list of unranked players.
 * @property {string} player
 * @property {number} score
 * @property {`${number}`} exactScore The score's digits as sent. `score` may lose the last of 16 digits.
 * @property {number | number[]} [tiebreak]
 * @property {`${number}`[]} [exactTiebreak] The digits of a list of tie-breaks.
 * @property {number} [played]
 * @property {number} [members] Of a team.
 * @property {string} [status]
 * @property {string} [name]
 * @property {unknown} [meta]
 */

/**
 * @typedef {object} Standings
 * @property {number} total
 * @property {Entry[]} entries
 * @property {string} [next]
 * @property {string} [period]
 * @property {string} [starts_at]
 * @property {string} [ends_at]
 * @property {string} [as_of] The time at which decayed scores were computed. Other windows omit it.
 * @property {boolean} [final]
 * @property {boolean} [settling]
 * @property {boolean} [stale]
 * @property {Group} [league] With `group_of`, once the player has a seat.
 */

/**
 * @typedef {object} Me Where the player named by `me` stands.
 * @property {string} player
 * @property {number | null} rank
 * @property {number} score
 * @property {`${number}`} exactScore
 * @property {number} [ahead] With `gap`, the score of the next place up.
 * @property {`${number}`} [exactAhead] The digits of `ahead` as sent.
 * @property {string} [name]
 * @property {number} [played]
 * @property {string} [status]
 * @property {Entry[]} [around]
 */

/**
 * @typedef {object} View
 * @property {"connecting" | "live" | "stale" | "reconnecting" | "refused"} state Live only after a snapshot. It
 *   is connecting, with standings, while an expired token is replaced.
 * @property {Settings} [settings] May be missing, even with standings, while the server cannot reach its store.
 * @property {Standings} [standings] The newest known. An outage keeps them, and a refusal clears them.
 * @property {Me} [me]
 * @property {string[]} [segments] With `segments` in the query.
 * @property {number} [unranked] With `count_unranked` in the query.
 * @property {number} [behindSince] The `Date.now()` from which the standings may be out of date. Absent while live.
 * @property {import("./errors.js").Refusal} [refusal]
 */

/**
 * @typedef {object} Score It has one of `score` and `event`, unless it has a `status`.
 * @property {string | number} [player] A player's token supplies it.
 * @property {number | string} [score] On a board of times, it may be text such as "1:23.456".
 * @property {string} [event]
 * @property {string} [id]
 * @property {string} [name]
 * @property {object} [meta]
 * @property {object} [details]
 * @property {number} [count] Only a key may send this field and those below.
 * @property {number | number[]} [tiebreak]
 * @property {string} [status]
 * @property {string[]} [segments]
 * @property {string} [team]
 * @property {string | Date} [at]
 */

/** @typedef {Entry & Omit<Standings, "entries" | "next" | "league"> & {percentile: number, segments: string[], around?: Entry[]}} Standing */
/** @typedef {{player: string, score: number, rank: number | null, duplicate?: boolean, id?: string}} Receipt */
/** @typedef {{token: string, player: string, name: string, expires_at: string}} Guest */
/** @typedef {{type: string} & Record<string, any>} Frame */

/** @typedef {string | number | boolean} Value */
/** @typedef {Record<string, Value | Value[] | null | undefined>} Query An array repeats its parameter; an empty value is omitted. */

export {};
