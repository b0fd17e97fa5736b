// Words a league group: its zones, and how a player finished.

/** @import { Standings } from "../../client.js" */
/** @import { League, Result, Zone } from "./types.js" */
import { formatFacts, formatInteger } from "../ui/format.js";

/**
 * Returns the zone of each row of a whole group. Zones go by place, which is not the rank where ties are dense.
 * @param {Standings} standings
 * @returns {Map<string, Zone>}
 */
export function zonesOf({ entries, league }) {
  const { promote_to = 0, demote_from = Infinity } = league ?? {};
  return new Map(
    entries.map(({ player, rank }) => {
      const place = entries.findIndex((entry) => entry.rank === rank) + 1;
      return [player, place <= promote_to ? "promote" : place >= demote_from ? "demote" : "stay"];
    }),
  );
}

/**
 * Returns the tier to which a zone leads, if the league still has both.
 * @param {League | undefined} league
 * @param {string | undefined} tier
 * @param {Zone | undefined} zone
 */
function nextTier(league, tier, zone) {
  const index = league?.tiers.indexOf(tier ?? "") ?? -1;
  return index < 0 ? undefined : league?.tiers[index + (zone === "promote" ? 1 : -1)];
}

/** @param {string | undefined} tier */
const to = (tier) => (tier ? ` to ${tier}` : "");

/**
 * Gives "The top 7 go up to Gold" and "The last 5 go down to Bronze", by zone. A zone with no places has no text.
 * @param {Standings} standings
 * @param {League} [league]
 */
export function describeZones({ league: group, total }, league) {
  const { tier, promote_to = 0, demote_from = Infinity } = group ?? {};
  /** @type {(count: number, one: string, many: string) => string} */
  const places = (count, one, many) => (count === 1 ? `${one} place goes` : `The ${many} ${formatInteger(count)} go`);
  const last = total + 1 - Math.max(demote_from, promote_to + 1);
  return {
    promote: promote_to > 0 ? `${places(promote_to, "First", "top")} up${to(nextTier(league, tier, "promote"))}` : "",
    demote: last > 0 ? `${places(last, "Last", "last")} down${to(nextTier(league, tier, "demote"))}` : "",
  };
}

/**
 * Gives "Place 2 in Silver · Went up to Gold · Prize: Cup".
 * @param {Result} result
 * @param {League} [league]
 */
export function describeFinish({ rank, tier, outcome, prize }, league) {
  const direction = outcome === "promote" ? "Went up" : outcome === "demote" && "Went down";
  return formatFacts(
    `Place ${formatInteger(rank)}${tier ? ` in ${tier}` : ""}`,
    direction && direction + to(nextTier(league, tier, outcome)),
    prize && `Prize: ${prize}`,
  );
}
