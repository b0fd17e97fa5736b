// The list of a board's players, with a search.

/** @import { Client, Settings } from "../../client.js" */
/** @import { PlayerResult } from "./search.js" */
import { element, setText } from "../ui/dom.js";
import { actions, button, field, input, itemText, Outcome, panel, submit } from "../ui/form.js";
import { displayName, formatInteger, formatPlayers } from "../ui/format.js";
import { scoreFormatter } from "../ui/score.js";
import { managePlayer } from "./player.js";
import { lookUp, RESULTS_PER_PAGE, Search } from "./search.js";
import { tablePicker } from "./table.js";

/**
 * @param {Client} admin
 * @param {Settings} settings
 */
export function playersPanels(admin, settings) {
  const board = settings.name;
  const formatScore = scoreFormatter(settings);
  const choice = tablePicker(admin, settings, () => void restart());
  const text = input("", { type: "search" });
  const searchForm = element("form", { role: "search" }, actions(field("Name or id", text), submit("Search")));
  const list = element("ul", { class: "list", "aria-label": "Players" });
  const hiddenList = element("ul", { class: "list", "aria-label": "Hidden players" });
  const moreHidden = button("More hidden players", () => {});
  const hiddenPanel = panel("Hidden players", hiddenList, moreHidden);
  const summary = element("p", { class: "note", "aria-live": "polite" });
  const more = button("More", () => {}, { hidden: "" });
  const outcome = new Outcome();
  /** @type {Search | undefined} */
  let latest;

  /** @param {PlayerResult} found */
  function row(found) {
    const name = displayName(found);
    const facts = [name !== found.player && found.player, found.hidden ? "Hidden" : !found.rank && "No score here"];
    // A correction goes to the period that was read, even if the next has begun since.
    const table = { ...choice.table, period: found.period ?? choice.table.period };
    const manage = () => managePlayer(admin, settings, table, found, changed);
    return element(
      "li",
      { "data-rank": `${found.rank}` },
      element("span", { class: "badge" }, found.rank ? formatInteger(found.rank) : "–"),
      itemText(element("bdi", {}, name), ...facts),
      element("b", {}, found.exactScore ? formatScore(found.exactScore) : ""),
      button("Manage", manage, { "aria-label": `Manage ${name}` }),
    );
  }

  /** @param {string} message */
  async function changed(message) {
    text.focus({ preventScroll: true }); // The button that had the focus is about to go.
    await restart();
    outcome.show(message);
  }

  /**
   * @param {Search} search If a newer search has started, the result is ignored.
   * @param {string} [after]
   */
  async function listHidden(search, after) {
    moreHidden.onclick = null;
    /** @type {{total: number, players: PlayerResult[], next?: string}} */
    const page = await admin.call("GET", ["boards", board, "hidden"], { query: { after, limit: RESULTS_PER_PAGE } });
    if (search !== latest) return;
    if (!after) hiddenList.replaceChildren();
    hiddenList.append(...page.players.map((found) => row({ ...found, hidden: true })));
    hiddenPanel.hidden = page.total === 0;
    moreHidden.hidden = !page.next;
    moreHidden.onclick = () => listHidden(search, page.next).catch((error) => outcome.fail(error));
  }

  async function restart() {
    const searchText = text.value.trim();
    const search = (latest = new Search(admin, board, choice.table, searchText));
    const listed = new Set();
    /** @param {PlayerResult[]} players */
    const add = (players) => {
      if (search !== latest) return;
      list.append(...players.filter(({ player }) => !listed.has(player)).map(row));
      for (const { player } of players) listed.add(player);
    };
    const loadMore = async () => {
      more.onclick = null;
      await search.more(add).catch((error) => outcome.fail(error));
      if (search !== latest) return;
      more.onclick = loadMore;
      more.hidden = search.finished;
      setText(more, searchText ? "Search further" : "More");
      setText(summary, describe(search, searchText, listed.size));
    };

    outcome.show("");
    list.replaceChildren();
    more.hidden = true;
    setText(summary, "Looking…");
    try {
      const [exact] = await Promise.all([lookUp(admin, board, choice.table, searchText), listHidden(search)]);
      if (exact) add([exact]);
    } catch (error) {
      outcome.fail(error);
    }
    await loadMore();
  }

  searchForm.onsubmit = (event) => {
    event.preventDefault();
    void restart();
  };
  hiddenPanel.hidden = true;
  void restart();
  return [choice.element, panel("Players", searchForm, outcome.element, list, summary, more), hiddenPanel];
}

/**
 * @param {Search} search
 * @param {string} searchText
 * @param {number} found
 */
function describe({ searched, total, finished }, searchText, found) {
  const read = finished ? formatPlayers(total) : `top ${formatInteger(searched)} of ${formatPlayers(total)}`;
  if (!searchText) return total ? `The ${read} in this table.` : "Nobody has a score in this table yet.";
  return `${formatInteger(found)} found. Searched every player for that exact id, and the names and ids of the ${read} in this table.`;
}
