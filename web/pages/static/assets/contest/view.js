// Decides whose rows a board shows: all the players, one league group, the teams, or one team's members.

/** @import { Settings } from "../../client.js" */
/** @import { WindowSpec } from "../client/types.js" */
import { windowOf } from "../ui/format.js";

/** @typedef {{window?: string, segment?: string, of?: string, team?: string, group_of?: string, me?: string}} Asked */
/** @typedef {{of?: "teams", team?: string, group_of?: string}} Scope The parameters that read them. */

const MAX_GROUP = 100;

/** @type {(settings: Settings | undefined, window: WindowSpec | undefined) => boolean} */
export const ranksTeams = (settings, window) =>
  Boolean(settings?.teams && window && !(window.carry || window.last || window.decay || window.sum));

/**
 * Returns the player whose group can be shown, if the view is of a league's window.
 * @param {Asked} asked
 * @param {Settings} [settings]
 */
export function leaguePlayer({ window, segment, group_of, me }, settings) {
  const isLeague = settings?.league && windowOf({ settings, table: { window } })?.name === settings.league.window;
  return isLeague && !segment ? (group_of ?? me) : undefined;
}

/**
 * A player of a league sees their group unless they ask for something else. A window with no teams shows its players.
 * @param {Asked} asked
 * @param {Settings} [settings] Until they are known, the view is taken as it is asked.
 * @returns {Scope}
 */
export function scopeOf(asked, settings) {
  const { of, team, window } = asked;
  if (!settings || ranksTeams(settings, windowOf({ settings, table: { window } }))) {
    if (team) return { team };
    if (of === "teams") return { of };
  }
  const player = of ? undefined : leaguePlayer(asked, settings);
  return player ? { group_of: player } : {};
}

/**
 * Returns the element's options that a scope overrides. A group is shown whole, and no team is the viewer.
 * @param {Scope} scope
 */
export function optionsOf({ of, group_of }) {
  if (group_of) return { limit: MAX_GROUP, around: 0, canScroll: false };
  return of ? { me: undefined } : {};
}
