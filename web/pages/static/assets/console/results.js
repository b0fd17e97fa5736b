// A period's results, prizes and claims, and the button that ends a contest.

/** @import { Client, Settings, Standings } from "../../client.js" */
/** @import { Result, Results } from "../contest/types.js" */
import { Refusal } from "../../client.js";
import { PagedList } from "../admin/paged-list.js";
import { describeTable } from "../admin/table.js";
import { findOwnResult, formatOutcome, readResults, resultName } from "../contest/results.js";
import { askToConfirm } from "../ui/dialog.js";
import { element, setText } from "../ui/dom.js";
import { actions, button, columns, field, itemText, note, Outcome, panel, select } from "../ui/form.js";
import { formatInstant, formatInteger, formatPeriod, formatWindow } from "../ui/format.js";
import { scoreFormatter } from "../ui/score.js";
import { ENDING_KINDS, kindOf } from "./settings/window-kinds.js";

/** @typedef {{window: string, period?: string}} Table */
/** @typedef {Result & {claimed?: boolean, groupNumber?: number, table: Table}} Listed */

const PAGE_SIZE = 25;
const MAX_PERIODS = 200;
const POLL_MS = 1_000;

/**
 * @param {Client} admin
 * @param {Settings} settings
 */
export async function resultsPanels(admin, settings) {
  const board = settings.name;
  const windows = settings.windows.filter((spec) => ENDING_KINDS.includes(kindOf(spec)));
  const first = windows.find(({ name, prizes }) => prizes || name === settings.league?.window) ?? windows[0];
  if (!first) return [panel("Results", note("Only a window that is all time, or has periods, ends with results."))];

  const window = select(first.name, Object.fromEntries(windows.map((spec) => [spec.name, formatWindow(spec)])));
  const period = select("", {});
  const of = select("", { "": "Players", teams: "Teams" });
  const periodField = field("Period", period);
  const state = element("p", { "aria-live": "polite" });
  const end = button("", () => outcome.run(endNow), { class: "danger", hidden: "" });
  const list = new PagedList("Results", "More results", (result) => resultRow(admin, settings, result, outcome));
  const outcome = new Outcome();
  const chosen = () => ({ window: window.value, period: period.value || undefined });
  let loads = 0;

  /** Lists the window's periods, and chooses the last one that has ended. */
  async function loadPeriods() {
    const name = window.value;
    const query = { window: name, limit: MAX_PERIODS };
    const hasPeriods = windows.some((spec) => spec.name === name && spec.every);
    /** @type {{periods: {period: string, ends_at: string, total: number}[]}} */
    const { periods } = hasPeriods ? await admin.call("GET", ["boards", board, "periods"], { query }) : { periods: [] };
    if (name !== window.value) return;
    period.replaceChildren(...periods.map((one) => element("option", { value: one.period }, formatPeriod(one.period))));
    const played = periods.findIndex(({ total }, i) => i > 0 && total > 0); // The first period is the current one.
    period.selectedIndex = Math.max(0, played);
    periodField.hidden = !hasPeriods;
    await load();
  }

  async function load() {
    const [current, table] = [++loads, chosen()];
    const query = { ...table, of: of.value, limit: PAGE_SIZE };
    end.hidden = true;
    void list.show(async () => ({ items: [] }));
    const standings = await admin.entries(board, { ...table, limit: 1, fresh: true });
    const page = await readResults(admin, board, query);
    if (current !== loads) return;
    const hasEnded = period.selectedIndex > 0;
    setText(state, page ? describeResults(page) : describeWait(standings, hasEnded));
    setText(end, table.period ? "Make it final now" : "End the contest now");
    end.hidden = Boolean(page || standings.final || (table.period && !hasEnded));
    if (!page) return;
    /** @type {Map<string, string[]>} The groups that have been listed, by tier. */
    const groups = new Map();
    await list.show(async (after) => {
      const { results = [], next } = (after ? await readResults(admin, board, { ...query, after }) : page) ?? {};
      const items = results.map((result) => ({ ...result, table, groupNumber: numberGroup(groups, result) }));
      return { next, items: of.value ? items : await Promise.all(items.map(withClaim)) };
    });
  }

  /** @param {Listed} listed */
  async function withClaim(listed) {
    if (!listed.prize || listed.player === null) return listed;
    return { ...listed, claimed: Boolean((await findOwnResult(admin, board, listed.player, listed.table))?.claimed) };
  }

  async function endNow() {
    const table = chosen();
    const consequence = table.period
      ? "It takes no more late scores, and nor do the periods before it."
      : "The board closes, in all its windows, and takes no more scores until it is reset.";
    const question = `End “${describeTable(settings, table)}”?`;
    if (!(await askToConfirm(question, `${consequence} Its places and prizes are recorded for good.`, "End it"))) return;
    if (!table.period) await closeBoard(admin, board);
    outcome.show("Recording the results…");
    const makeFinal = () => admin.call("POST", ["boards", board, "results"], { query: table });
    while ((await makeFinal()).settling && state.isConnected) await new Promise((go) => setTimeout(go, POLL_MS));
    window.focus({ preventScroll: true }); // The button that had the focus is about to go.
    await load();
    return "The results are recorded.";
  }

  /** @param {() => Promise<void>} reload */
  const onChange = (reload) => () => {
    outcome.show("");
    reload().catch((error) => outcome.fail(error));
  };
  window.onchange = onChange(loadPeriods);
  period.onchange = of.onchange = onChange(load);
  await loadPeriods();
  const choices = columns(field("Window", window), periodField, settings.teams ? field("Ranking of", of) : "");
  return [panel("Results", choices, state, actions(end), outcome.element, ...list.elements)];
}

/** @param {Results} page */
function describeResults({ total }) {
  return total > 0 ? "These results are final. Nothing that you change later moves them." : "It ended with no results.";
}

/**
 * Says why a table has no results.
 * @param {Standings} standings
 * @param {boolean} hasEnded
 */
function describeWait({ final, ends_at }, hasEnded) {
  if (final) return "It is final, and has no results to show. They are being recorded, or a reset removed them.";
  if (!ends_at) return "An all-time window has no results until you end it.";
  const end = formatInstant(Date.parse(ends_at));
  return hasEnded ? `It ended on ${end}, and still takes late scores.` : `It has no results until it ends, on ${end}.`;
}

/**
 * Counts a tier's groups from 1, because a group's id means nothing to a reader.
 * @param {Map<string, string[]>} seen
 * @param {Result} result
 */
function numberGroup(seen, { tier = "", group }) {
  if (!group) return undefined;
  const groups = seen.get(tier) ?? [];
  seen.set(tier, groups);
  return groups.indexOf(group) + 1 || groups.push(group);
}

/**
 * Closes a board now, unless it has closed. It goes by the server's clock, as this device's may be ahead.
 * @param {Client} admin
 * @param {string} board
 */
async function closeBoard(admin, board) {
  const response = await admin.request("GET", ["boards", board]);
  const now = new Date(response.headers.get("Date") ?? Date.now());
  const { opens_at, closes_at } = await response.json();
  if (new Date(opens_at) >= now) throw new Refusal("conflict", "The board has not opened yet, so it cannot end.");
  if (!(new Date(closes_at) <= now)) await admin.call("PUT", ["boards", board], { body: { closes_at: now } });
}

/**
 * @param {Client} admin
 * @param {Settings} settings
 * @param {Listed} result
 * @param {Outcome} outcome
 */
function resultRow(admin, settings, result, outcome) {
  const { rank, player, prize, tier, groupNumber, claimed } = result;
  const name = resultName(result);
  const claimState = element("span", { class: "claim", tabindex: "-1" }, claimed ? "Claimed" : "");
  const claimButton = button("Mark claimed", () => outcome.run(claim), { "aria-label": `Mark claimed: ${name}` });

  async function claim() {
    const consequence = `Do this once ${name} has the prize. Nobody can claim it again, and this cannot be undone.`;
    if (!(await askToConfirm(`Mark “${prize}” as claimed?`, consequence, "Mark claimed"))) return;
    const path = ["boards", settings.name, "players", player ?? "", "claims"];
    const message = await admin.call("POST", path, { body: { ...result.table, id: "console" } }).then(
      () => "Marked as claimed.",
      (error) => (error.code === "already_claimed" ? "It had been claimed already." : Promise.reject(error)),
    );
    claimState.replaceChildren("Claimed");
    claimState.focus();
    claimButton.remove();
    return message;
  }

  const group = groupNumber && `${tier}, group ${formatInteger(groupNumber)}`;
  return element(
    "li",
    { "data-rank": `${rank}` },
    element("span", { class: "badge" }, formatInteger(rank)),
    itemText(element("bdi", {}, name), group, formatOutcome(result), prize && `Prize: ${prize}`),
    element("b", {}, scoreFormatter(settings)(result.exactScore)),
    claimState,
    claimed === false ? claimButton : "",
  );
}
