// Charts of a board: how its scores are spread, who led each period, and how many played in each.

/** @import { Client, Settings } from "../../client.js" */
/** @import { Table } from "../element.js" */
import { tablePicker } from "../admin/table.js";
import { element } from "../ui/dom.js";
import { note, Outcome, panel } from "../ui/form.js";
import {
  displayName,
  formatCount,
  formatNumber,
  formatPeriod,
  formatPlayers,
  formatWindow,
  windowOf,
} from "../ui/format.js";
import { scoreFormatter } from "../ui/score.js";
import { columnChart, figure, rowChart } from "./plot.js";

/** @typedef {{admin: Client, settings: Settings, table: Table}} ChartContext */
/** @typedef {(context: ChartContext, redrawSoon: () => void) => Promise<Node[]>} Chart Draws one chart. */

const PERIODS = 12;
const MAX_TIED_LEADERS = 3;
const REDRAW_MS = 1_000;

/**
 * @param {Client} admin
 * @param {Settings} settings
 */
export function chartPanels(admin, settings) {
  const charts = element("div", { class: "stack" });
  const draw = () => {
    const context = { admin, settings, table: choice.table };
    charts.replaceChildren(
      chartPanel("Score distribution", distribution, context),
      chartPanel("Leaders over past periods", leaders, context),
      chartPanel("Activity", activity, context),
    );
  };
  const choice = tablePicker(admin, settings, draw);
  draw();
  return [choice.element, charts];
}

/**
 * @param {string} title
 * @param {Chart} chart
 * @param {ChartContext} context
 */
function chartPanel(title, chart, context) {
  const body = element("div", { class: "stack" });
  const outcome = new Outcome();
  const redrawSoon = () => void setTimeout(() => body.isConnected && draw(), REDRAW_MS);
  /** @type {() => Promise<void>} */
  const draw = () =>
    chart(context, redrawSoon).then(
      (parts) => body.replaceChildren(...parts),
      (error) => outcome.fail(error),
    );
  void draw();
  return panel(title, body, outcome.element);
}

/** @type {Chart} */
async function distribution({ admin, settings, table }) {
  /** @type {{total: number, buckets: {from: number, to: number, players: number}[]}} */
  const { total, buckets } = await admin.call("GET", ["boards", settings.name, "distribution"], { query: table });
  const [first, last] = [buckets[0], buckets.at(-1)];
  if (!first || !last) return [note("Nobody has a score in this table yet.")];
  // Decayed scores have more decimals than the board.
  const formatScore = scoreFormatter(windowOf({ settings, table })?.decay ? { format: settings.format } : settings);
  const bars = buckets.map(({ from, to, players }) => ({
    label: `${formatScore(from)} to under ${formatScore(to)}`,
    count: players,
  }));
  const fullest = bars.reduce((a, b) => (b.count > a.count ? b : a));
  return figure(
    columnChart(bars, [formatScore(first.from), formatScore(last.to)]),
    `${formatPlayers(total)} by score. The fullest band is ${fullest.label}, with ${formatNumber(fullest.count)}.`,
    ["Score", "Players"],
    bars.map(({ label, count }) => [label, formatNumber(count)]),
  );
}

/**
 * Returns the chosen window if `suits` accepts it, or else the first window that it accepts.
 * @param {ChartContext} context
 * @param {(window: Settings["windows"][number]) => unknown} suits
 */
function suitableWindow({ settings, table }, suits) {
  const suitable = settings.windows.filter(suits);
  return suitable.find(({ name }) => name === table.window) ?? suitable[0];
}

/** @type {Chart} */
async function leaders(context) {
  const { admin, settings, table } = context;
  const window = suitableWindow(context, ({ every }) => every);
  if (!window) return [note("This takes a window with periods. Add one under Settings.")];
  /** @type {{periods: {period: string}[]}} */
  const { periods } = await admin.call("GET", ["boards", settings.name, "periods"], {
    query: { window: window.name, limit: PERIODS },
  });
  const formatScore = scoreFormatter(settings);
  const read = periods.map(async ({ period }, index) => {
    const query = { window: window.name, period, segment: table.segment, max_rank: 1, limit: MAX_TIED_LEADERS };
    const { entries, next } = await admin.entries(settings.name, query);
    const label = formatPeriod(period) + (index === 0 ? ", so far" : "");
    const name = entries.map(displayName).join(", ") + (next ? " and others" : "");
    return entries
      .slice(0, 1)
      .map(({ score, exactScore }) => ({ label, name, value: score, shown: formatScore(exactScore) }));
  });
  const bars = (await Promise.all(read)).flat();
  if (bars.length === 0) return [note("No period has scores yet.")];
  return figure(
    rowChart(bars),
    `${formatWindow(window)}: the leading score in ${formatCount(bars.length, "period")}, newest first.`,
    ["Period", "Leader", "Score"],
    bars.map(({ label, name, shown }) => [label, name, shown]),
  );
}

/** @type {Chart} */
async function activity(context, redrawSoon) {
  const window = suitableWindow(context, ({ every, carry }) => every && !carry);
  if (!window) return [note("This takes a window with fixed periods and no head start. Add one under Settings.")];
  const { periods, in_all, in_any } = await activitySinceStart(context, window.name);
  if (periods.length === 0) return [note("No period has scores yet.")];
  const bars = periods.map(({ period, players }) => ({ label: formatPeriod(period), count: players }));
  const settling = in_all === null || in_any === null;
  if (settling) redrawSoon();
  const span = bars.length === 1 ? "the current period" : `each of the last ${formatCount(bars.length, "period")}`;
  const overlap = settling
    ? "Working out how many came back…"
    : `${formatPlayers(in_any)} scored in at least one, and ${formatNumber(in_all)} in every one.`;
  return figure(
    columnChart(bars, [bars[0]?.label ?? "", bars.at(-1)?.label ?? ""]),
    `${formatWindow(window)}: players on the whole board in ${span}. ${overlap}`,
    ["Period", "Players"],
    bars.map(({ label, count }) => [label, formatNumber(count)]),
  );
}

/**
 * Reads a window's recent activity, without the periods that came before its first score.
 * @param {ChartContext} context
 * @param {string} window
 * @returns {Promise<{periods: {period: string, players: number}[], in_all: number | null, in_any: number | null}>}
 */
async function activitySinceStart({ admin, settings }, window) {
  /** @type {(what: string, query?: {from?: string, after?: string, limit?: number}) => Promise<any>} */
  const read = (what, query) => admin.call("GET", ["boards", settings.name, what], { query: { window, ...query } });
  /** @type {Awaited<ReturnType<typeof activitySinceStart>>} */
  const recent = await read("activity");
  const first = recent.periods.find(({ players }) => players > 0);
  if (first === recent.periods[0]) return recent;
  const older = await read("periods", { after: recent.periods[0]?.period, limit: 1 });
  if (older.periods.length > 0) return recent;
  return first ? read("activity", { from: first.period }) : { ...recent, periods: [] };
}
