// The list of a board's players, with a search.

/** @import { Client, Settings } from "../../client.js" */
/** @import { Found } from "./search.js" */
import { element, setText } from "../ui/dom.js";
import { actions, button, field, input, itemText, Outcome, panel, submit } from "../ui/form.js";
import { displayName, formatPlayers, formatWhole, scoreFormatter } from "../ui/format.js";
import { managePlayer } from "./player.js";
import { lookUp, Search, SHOWN } from "./search.js";
import { tableChoice } from "./table.js";

/**
 * @param {Client} admin
 * @param {Settings} settings
 */
export function playersPanels(admin, settings) {
  const board = settings.name;
  const formatScore = scoreFormatter(settings);
  const choice = tableChoice(admin, settings, () => void restart());
  const text = input("", { type: "search" });
  const finder = element("form", { role: "search" }, actions(field("Name or id", text), submit("Search")));
  const list = element("ul", { class: "list", "aria-label": "Players" });
  const hiddenList = element("ul", { class: "list", "aria-label": "Hidden players" });
  const moreHidden = button("More hidden players", () => {});
  const hiddenPanel = panel("Hidden players", hiddenList, moreHidden);
  const coverage = element("p", { class: "note", "aria-live": "polite" });
  const more = button("More", () => {}, { hidden: "" });
  const outcome = new Outcome();
  /** @type {Search | undefined} */
  let latest;

  /** @param {Found} found */
  function row(found) {
    const name = displayName(found);
    const facts = [name !== found.player && found.player, found.hidden ? "Hidden" : !found.rank && "No score here"];
    // A correction goes to the period that was read, even if the next has begun since.
    const table = { ...choice.table, period: found.period ?? choice.table.period };
    const manage = () => managePlayer(admin, settings, table, found, changed);
    return element(
      "li",
      { "data-rank": `${found.rank}` },
      element("span", { class: "plate" }, found.rank ? formatWhole(found.rank) : "–"),
      itemText(element("bdi", {}, name), ...facts),
      element("b", {}, found.exactScore ? formatScore(found.exactScore) : ""),
      button("Manage", manage, { "aria-label": `Manage ${name}` }),
    );
  }

  /** @param {string} message */
  async function changed(message) {
    text.focus({ preventScroll: true }); // The button that had the focus is about to go.
    await restart();
    outcome.say(message);
  }

  /**
   * @param {Search} search The list is left alone once another has begun.
   * @param {string} [after]
   */
  async function listHidden(search, after) {
    moreHidden.onclick = null;
    /** @type {{total: number, players: Found[], next?: string}} */
    const part = await admin.call("GET", ["boards", board, "hidden"], { query: { after, limit: SHOWN } });
    if (search !== latest) return;
    if (!after) hiddenList.replaceChildren();
    hiddenList.append(...part.players.map((found) => row({ ...found, hidden: true })));
    hiddenPanel.hidden = part.total === 0;
    moreHidden.hidden = !part.next;
    moreHidden.onclick = () => listHidden(search, part.next).catch((error) => outcome.fail(error));
  }

  async function restart() {
    const wanted = text.value.trim();
    const search = (latest = new Search(admin, board, choice.table, wanted));
    const listed = new Set();
    /** @param {Found[]} players */
    const add = (players) => {
      if (search !== latest) return;
      list.append(...players.filter(({ player }) => !listed.has(player)).map(row));
      for (const { player } of players) listed.add(player);
    };
    const goOn = async () => {
      more.onclick = null;
      await search.more(add).catch((error) => outcome.fail(error));
      if (search !== latest) return;
      more.onclick = goOn;
      more.hidden = search.finished;
      setText(more, wanted ? "Search further" : "More");
      setText(coverage, describe(search, wanted, listed.size));
    };

    outcome.say("");
    list.replaceChildren();
    more.hidden = true;
    setText(coverage, "Looking…");
    try {
      const [exact] = await Promise.all([lookUp(admin, board, choice.table, wanted), listHidden(search)]);
      if (exact) add([exact]);
    } catch (error) {
      outcome.fail(error);
    }
    await goOn();
  }

  finder.onsubmit = (event) => {
    event.preventDefault();
    void restart();
  };
  hiddenPanel.hidden = true;
  void restart();
  return [choice.element, panel("Players", finder, outcome.element, list, coverage, more), hiddenPanel];
}

/**
 * @param {Search} search
 * @param {string} wanted
 * @param {number} found
 */
function describe({ searched, total, finished }, wanted, found) {
  const read = finished ? formatPlayers(total) : `top ${formatWhole(searched)} of ${formatPlayers(total)}`;
  if (!wanted) return total ? `The ${read} in this table.` : "Nobody has a score in this table yet.";
  return `${formatWhole(found)} found. Searched every player for that exact id, and the names and ids of the ${read} in this table.`;
}
