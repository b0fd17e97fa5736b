// The kinds of window: their fields, their explanations, and the names that suit them.

/** @import { WindowSpec } from "../../client/types.js" */
import { numberText } from "../../ui/number-text.js";

/** @typedef {Omit<WindowSpec, "name">} Rule */

/** @type {Record<string, {label: string, hint: string, type?: "number" | "whole" | "list", required?: true}>} */
export const FIELDS = {
  every: {
    label: "Starts again every",
    hint: "hour, day, week, month, quarter, year, a length such as 15m, or a cron line.",
    required: true,
  },
  carry: {
    label: "Share carried over",
    hint: `With ${numberText(0.3)}, a player starts with 30% of their last score.`,
    type: "number",
    required: true,
  },
  grace: { label: "Final after", hint: "How long a period takes late scores, such as 1h or 0s. Empty is for ever." },
  keep: { label: "Periods to keep", hint: "Older ones are dropped for good. Empty keeps all.", type: "whole" },
  last: { label: "Covers the last", hint: "A length such as 15m, 24h or 30d.", required: true },
  step: { label: "Moves on every", hint: "Empty picks a step to suit." },
  decay: {
    label: "Share that is left",
    hint: `With ${numberText(0.9)}, a score loses a tenth of its worth…`,
    type: "number",
    required: true,
  },
  per: { label: "After each", hint: "…in this length of time, such as 24h.", required: true },
  sum: { label: "Window to add up", hint: "The name of one that has fixed periods.", required: true },
  periods: { label: "Closed periods", hint: "How many of its last ones.", type: "whole" },
  weights: { label: "Or their weights", hint: "Oldest first, such as 1; 2; 1.", type: "list" },
};

/** @type {Record<string, {label: string, about: string, defaults: Rule, fields: string[]}>} */
export const KINDS = {
  all: {
    label: "All time",
    about: "A hall of fame. Scores count for ever, so in time the top stops moving.",
    defaults: {},
    fields: [],
  },
  every: {
    label: "Fixed periods",
    about:
      "A contest with an end and a winner. Everyone starts each period from nothing, and past periods can still be read.",
    defaults: { every: "day" },
    fields: ["every", "grace", "keep"],
  },
  carry: {
    label: "Periods with a head start",
    about: "A daily chart that is not empty each morning. Each period opens with a share of the one before.",
    defaults: { every: "day", carry: 0.3 },
    fields: ["every", "carry", "grace", "keep"],
  },
  last: {
    label: "Sliding",
    about: "Exactly what happened lately. A score counts in full until it is too old, then not at all.",
    defaults: { last: "24h" },
    fields: ["last", "step"],
  },
  decay: {
    label: "Decaying",
    about: "What is trending. Each score fades smoothly with age, so new ones count most.",
    defaults: { decay: 0.9, per: "24h" },
    fields: ["decay", "per"],
  },
  sum: {
    label: "Sum of past periods",
    about: "A chart that holds still all day. It adds up another window’s last closed periods.",
    defaults: { periods: 7 },
    fields: ["sum", "periods", "weights"],
  },
};

/** The kinds that can end, and so have results and prizes. */
export const ENDING_KINDS = ["all", "every", "carry"];

/** The title of a window that starts again with each unit of the calendar. */
export const CALENDAR = new Map([
  ["hour", "Hourly"],
  ["day", "Daily"],
  ["week", "Weekly"],
  ["month", "Monthly"],
  ["quarter", "Quarterly"],
  ["year", "Yearly"],
]);

/** @type {Record<string, string>} */
const UNITS = { s: "second", m: "minute", h: "hour", d: "day" };

/** @param {Rule} rule */
export const kindOf = (rule) => ["carry", "every", "last", "decay", "sum"].find((key) => key in rule) ?? "all";

/**
 * Returns the name and title that describe a window.
 * @param {string} kind
 * @param {(field: string) => string} textOf What each of its fields holds.
 */
export function suggestNames(kind, textOf) {
  const length = inWords(textOf(kind === "last" ? "last" : "every"));
  if (kind === "all") return { name: "all", title: "All time" };
  if (kind === "last") return { name: "recent", title: length ? `Last ${length}` : "Recent" };
  if (kind === "decay") return { name: "trend", title: "Trending" };
  if (kind === "sum") return { name: "past-periods", title: "Past periods" };
  const periodic = CALENDAR.get(textOf("every")) ?? (length ? `Every ${length}` : "Rounds");
  const title = kind === "carry" ? `${periodic} chart` : periodic;
  return { name: title.toLowerCase().replaceAll(" ", "-"), title };
}

/**
 * Gives "15 minutes" for 15m and "hour" for 1h, or nothing for other text.
 * @param {string} length
 */
function inWords(length) {
  const [, count, unit = ""] = /^(\d{1,6})([smhd])$/.exec(length) ?? [];
  if (!count) return undefined;
  return count === "1" ? UNITS[unit] : `${count} ${UNITS[unit]}s`;
}
