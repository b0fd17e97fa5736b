// A board in the index: a link to it, with its leaders. Its styles are in card.css.

/** @import { Client, Settings, Standings } from "../../client.js" */
import { ownServer } from "../../client.js";
import { element } from "./dom.js";
import { formatFacts, formatPlayers, formatRule, nameAndTag } from "./format.js";
import { phaseOf } from "./phase.js";
import { scoreFormatter } from "./score.js";
import { LABELS } from "./status.js";

/**
 * @param {Client} client
 * @param {Settings} settings
 * @param {(path: string) => URL} linkTo
 */
export function boardCard(client, settings, linkTo) {
  const phase = phaseOf({ settings, table: {} }).name;
  const leaders = element("ol");
  const players = element("span");
  const card = element(
    "li",
    { class: "card" },
    element("h2", {}, element("a", { href: linkTo(`b/${settings.name}`).href }, element("bdi", {}, settings.title))),
    element("p", {}, formatFacts(settings.name, settings.public ? "Public" : "Private", phase !== "live" && LABELS[phase])),
    leaders,
    element("footer", {}, element("span", {}, formatRule(settings)), players),
  );
  if (settings.guests) {
    const href = new URL(`b/${settings.name}/play`, ownServer).href;
    card.append(element("a", { class: "button primary", href, "aria-label": `Play ${settings.title}` }, "Play"));
  }

  /** @param {Standings} standings */
  function preview(standings) {
    const formatScore = scoreFormatter(settings, standings);
    players.textContent = standings.total ? formatPlayers(standings.total) : "No scores yet";
    for (const entry of standings.entries) {
      const rank = element("span", { class: "badge" }, `${entry.rank}`);
      const { name, tag } = nameAndTag(entry);
      const who = [element("bdi", {}, name), element("span", { class: "guest-tag" }, tag)];
      const score = element("b", {}, formatScore(entry.exactScore));
      leaders.append(element("li", { "data-rank": `${entry.rank}` }, rank, ...who, score));
    }
  }

  // Fetch a board's leaders only when its card scrolls into view.
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    client.entries(settings.name, { limit: 3 }).then(preview, () => (players.textContent = "Scores unavailable"));
  });
  observer.observe(card);
  return card;
}
