// Puts a player in a team.

/** @import { Client, Settings } from "../../client.js" */
import { suggestions } from "../console/settings/parts.js";
import { ranksTeams } from "../contest/view.js";
import { element } from "../ui/dom.js";
import { actions, field, form, input, note } from "../ui/form.js";

const MAX_SUGGESTIONS = 200;

/**
 * Returns nothing for a board that has no teams.
 * @param {Client} admin
 * @param {Settings} settings
 * @param {string} player
 * @param {(message: string) => void} finish
 */
export async function teamParts(admin, settings, player, finish) {
  const window = settings.windows.find((spec) => ranksTeams(settings, spec));
  if (!window) return [];
  const path = ["boards", settings.name, "players", player];
  const [current, { entries }] = await Promise.all([
    admin.call("PATCH", path, { body: {} }), // It changes nothing, and gives the team even of a hidden player.
    admin.entries(settings.name, { window: window.name, of: "teams", limit: MAX_SUGGESTIONS }),
  ]);
  const team = input(current.team, { maxlength: "128" });
  const known = entries.map((entry) => entry.player);

  async function move() {
    const chosen = team.value.trim();
    await admin.call("PATCH", path, { body: { team: chosen || null } });
    finish(chosen ? `Now in ${chosen}.` : "Now in no team.");
  }

  return [
    form(move, actions(field("Team", team), element("button", {}, "Set team")), suggestions(team, known)),
    note("Their next scores count for this team. Earlier ones stay where they were scored. Empty is no team."),
  ];
}
