// The lists of a board's ranked, unranked and hidden players, with a search.

/** @import { Client, Settings } from "../../client.js" */
/** @import { Table } from "../element.js" */
/** @import { PlayerResult } from "./search.js" */
import { element, setText } from "../ui/dom.js";
import { actions, button, field, input, itemText, note, Outcome, panel, submit } from "../ui/form.js";
import { displayName, formatInteger, formatPlayers, windowOf } from "../ui/format.js";
import { formatMilliseconds, scoreFormatter } from "../ui/score.js";
import { PagedList } from "./paged-list.js";
import { managePlayer } from "./player.js";
import { findPlayers } from "./search.js";
import { tablePicker } from "./table.js";
import { tiebreakFacts } from "./tiebreaks.js";

const PAGE_SIZE = 25;
const POLL_MS = 1_000;

/**
 * @param {Client} admin
 * @param {Settings} settings
 * @param {{timed?: boolean}} [options] `timed` says that the tie-break is in milliseconds.
 */
export function playersPanels(admin, settings, { timed } = {}) {
  const board = settings.name;
  const formatScore = scoreFormatter(settings);
  const choice = tablePicker(admin, settings, () => void restart());
  const text = input("", { type: "search", maxlength: "128" });
  const searchForm = element("form", { role: "search" }, actions(field("Name or id", text), submit("Search")));
  const players = new PagedList("Players", "More", row);
  const unranked = new PagedList("Unranked players", "More unranked players", row);
  const hidden = new PagedList("Hidden players", "More hidden players", row);
  const summary = element("p", { class: "note", "aria-live": "polite" });
  const outcome = new Outcome();
  let searches = 0;

  /** @param {PlayerResult} found */
  function row(found) {
    const name = displayName(found);
    const manage = () => managePlayer(admin, settings, choice.table, found, changed);
    return element(
      "li",
      { "data-rank": `${found.rank}` },
      element("span", { class: "badge" }, found.rank ? formatInteger(found.rank) : "–"),
      itemText(element("bdi", {}, name), name !== found.player && found.player, ...factsOf(settings, found, timed)),
      element("b", {}, found.exactScore && (found.rank || found.played) ? formatScore(found.exactScore) : ""),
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
   * @param {string | undefined} after
   * @param {true} [onlyUnranked]
   */
  async function readTable(after, onlyUnranked) {
    const query = { ...choice.table, unranked: onlyUnranked, limit: PAGE_SIZE, after, fresh: true };
    const { entries, next, total } = await admin.entries(board, query);
    return { items: entries, next, total };
  }

  /** @param {string} [after] */
  async function readHidden(after) {
    const page = await admin.call("GET", ["boards", board, "hidden"], { query: { after, limit: PAGE_SIZE } });
    return { ...page, items: page.players.map((/** @type {PlayerResult} */ found) => ({ ...found, hidden: true })) };
  }

  function listTable() {
    players.onChange = ({ listed, total = 0, finished, failed }) => {
      const shown = finished ? formatPlayers(total) : `top ${formatInteger(listed)} of ${formatPlayers(total)}`;
      setText(summary, failed ? "" : total ? `The ${shown} in this table.` : "Nobody has a rank in this table yet.");
    };
    return players.show(readTable);
  }

  /** @param {string} searched */
  function listFound(searched) {
    const search = searches;
    const find = () => findPlayers(admin, board, choice.table, searched);
    const isShown = () => search === searches && summary.isConnected;
    /** @type {Awaited<ReturnType<typeof findPlayers>> | undefined} */
    let found;

    async function showOnceIndexed() {
      while (isShown() && (await find()).settling) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      if (isShown()) await listFound(searched);
    }

    players.onChange = ({ failed }) => {
      setText(summary, found && !failed ? describeSearch(found) : "");
      if (found?.settling) showOnceIndexed().catch((error) => outcome.fail(error));
    };
    return players.show(async () => ({ items: (found = await find()).players }));
  }

  async function restart() {
    const searched = text.value.trim();
    const hasUnranked = !searched && listsUnranked(settings, choice.table);
    searches++;
    outcome.show("");
    setText(summary, "Looking…");
    await Promise.all([
      searched ? listFound(searched) : listTable(),
      unranked.show(async (after) => (hasUnranked ? readTable(after, true) : { items: [] })),
      hidden.show(readHidden),
    ]);
  }

  searchForm.onsubmit = (event) => {
    event.preventDefault();
    void restart();
  };
  const needed = settings.min_scores ?? 1;
  const why =
    needed > 1 ? `they have fewer than ${formatInteger(needed)} scores that count` : "none of their scores counts";
  const panels = [
    choice.element,
    panel("Players", searchForm, outcome.element, ...players.elements, summary),
    panelIfAny("Unranked players", unranked, note(`They took part, but ${why}.`)),
    panelIfAny("Hidden players", hidden),
  ];
  void restart();
  return panels;
}

/** @param {Awaited<ReturnType<typeof findPlayers>>} found */
function describeSearch({ players, complete, settling }) {
  const count = formatInteger(players.length);
  if (settling) return `${count} so far. The board’s names are being indexed, and the rest will appear here.`;
  if (!complete) return `${count} found. There may be more: type more of the name.`;
  return `${count} found.${players.length > 0 ? "" : " Type the start of any word of a name, or a whole id."}`;
}

/**
 * A panel that shows only while its list has something in it.
 * @param {string} title
 * @param {PagedList} list
 * @param {Node[]} about
 */
function panelIfAny(title, list, ...about) {
  const node = Object.assign(panel(title, ...about, ...list.elements), { hidden: true });
  list.onChange = ({ listed, finished }) => (node.hidden = listed === 0 && finished);
  return node;
}

/**
 * Only all-time and fixed windows with no carry have unranked players.
 * @param {Settings} settings
 * @param {Table} table
 */
function listsUnranked(settings, table) {
  const { carry, last, decay, sum } = windowOf({ settings, table }) ?? {};
  return !(carry || last || decay || sum);
}

/**
 * What a list says of a player besides their rank and score.
 * @param {Settings} settings
 * @param {PlayerResult} found
 * @param {boolean} [timed]
 */
function factsOf(settings, { hidden, rank, played, status, tiebreak }, timed) {
  const values = rank || played ? [tiebreak ?? []].flat() : [];
  return [
    hidden ? "Hidden" : !rank && !played && !status && "No rank here",
    status,
    played && `Played ${formatInteger(played)}`,
    ...(timed ? values.map((value) => `Time ${formatMilliseconds(value)}`) : tiebreakFacts(settings, values)),
  ];
}
