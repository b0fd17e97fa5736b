// Formats numbers, times and settings as text, in the viewer's locale.

/** @import { Entry, Settings } from "../../client.js" */
/** @import { WindowSpec } from "../client/types.js" */
/** @import { BoardState } from "../element.js" */

/** The most decimals that a board can have. */
export const MAX_DECIMALS = 6;

export const formatInteger = new Intl.NumberFormat().format;
export const formatNumber = new Intl.NumberFormat(undefined, { maximumFractionDigits: MAX_DECIMALS }).format;

/** Matches a visible character. The server checks only guests' names for one. */
const VISIBLE = /[^\p{Z}\p{M}\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}\u2800\ufffc\u{13441}\u{13442}\u{1d159}]/u;

/** The bidirectional override characters, which can make a name display backwards. */
const OVERRIDES = /[\u202d\u202e]/g;

/** The id that the server gives a guest. It is random, so its start tells guests apart. */
const GUEST_ID = /^guest-([a-z2-7]{4})[a-z2-7]{12}$/;

/**
 * How a player is shown: their name, or their id if the name draws nothing. Guests choose their own names, which may
 * be the same or look the same, so a guest's name comes with a tag such as "#k3x7". Anyone else's tag is empty.
 * @param {Pick<Entry, "player" | "name">} entry
 */
export function nameAndTag({ player, name = "" }) {
  if (!VISIBLE.test(name)) return { name: player, tag: "" };
  const start = GUEST_ID.exec(player)?.[1];
  return { name: name.replace(OVERRIDES, "").trim(), tag: start ? `#${start}` : "" };
}

/**
 * The name and the tag as one text.
 * @param {Pick<Entry, "player" | "name">} entry
 */
export function displayName(entry) {
  const { name, tag } = nameAndTag(entry);
  return tag ? `${name} ${tag}` : name;
}

/**
 * Splits a search such as "Ann #k3x7" into the name to ask for, and a test of the players who are found.
 * @param {string} text
 */
export function parseSearch(text) {
  const [, name = text, tag] = /^(.+?) *(#[a-z2-7]{4})$/.exec(text) ?? [];
  /** @param {Pick<Entry, "player" | "name">} found */
  const fits = (found) => !tag || nameAndTag(found).tag === tag || Boolean(found.name?.includes(tag));
  return { name, fits };
}

/** @param {number} total */
export function formatPlayers(total) {
  return formatCount(total, "player");
}

/** @param {Settings} settings */
export function formatRule({ order, operator, elo }) {
  const counted = elo
    ? "rating"
    : { add: "total", average: "average", best: "score", latest: "current score" }[operator];
  return `${order === "asc" ? "Lowest" : "Highest"} ${counted} leads`;
}

/** @param {number} milliseconds */
export function formatAge(milliseconds) {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  if (seconds < 60) return `${seconds} s`;
  return seconds < 3600 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}

/**
 * Gives "3d 04:05:06", "04:05:06" or "05:06".
 * @param {number} milliseconds
 */
export function formatRemaining(milliseconds) {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  const days = Math.floor(seconds / 86_400);
  const clock = new Date(seconds * 1000).toISOString().slice(seconds < 3600 ? -10 : -13, -5);
  return days ? `${days}d ${clock}` : clock;
}

/** @type {(at: number) => string} */
export const formatInstant = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" }).format;

/** @param {Pick<BoardState, "settings" | "table">} shown */
export function windowOf({ settings, table }) {
  return settings?.windows.find(({ name }) => !table.window || name === table.window);
}

/**
 * Gives a window's title. Without one, it gives "Last 7 days" for the name "last-7-days".
 * @param {WindowSpec} window
 */
export function formatWindow({ name, title }) {
  return title || capitalised(name === "all" ? "all time" : name.replace(/(?<=.)[-_]+(?=.)/g, " "));
}

/** @param {Intl.DateTimeFormatOptions} options */
const wallClock = (options) => new Intl.DateTimeFormat(undefined, { ...options, timeZone: "UTC" }).format;

/** The formatter for a period's label, by the label's length without its zone. */
const PERIOD_FORMS = new Map([
  ["2026-03".length, wallClock({ month: "long", year: "numeric" })],
  ["2026-03-08".length, wallClock({ dateStyle: "medium" })],
  ["2026-03-08T10:00".length, wallClock({ dateStyle: "medium", timeStyle: "short" })],
  ["2026-03-08T10:00:10".length, wallClock({ dateStyle: "medium", timeStyle: "medium" })],
]);

/**
 * Formats a period's label in the board's time zone, which is the zone that the label is written in.
 * @param {string} label
 */
export function formatPeriod(label) {
  const week = /^(\d{4})-W(\d\d)$/.exec(label);
  if (week) return `Week ${Number(week[2])}, ${week[1]}`;
  const quarter = /^(\d{4})-(Q\d)$/.exec(label);
  if (quarter) return `${quarter[2]} ${quarter[1]}`;
  const local = label.slice(0, 19).replace(/(?<=T\d\d:\d\d):00$/, "");
  const at = Date.parse(local.includes("T") ? `${local}Z` : local);
  const format = PERIOD_FORMS.get(local.length);
  return format && !Number.isNaN(at) ? format(at) : capitalised(label);
}

/**
 * Gives "1 point" or "2 points".
 * @param {number} count
 * @param {string} noun
 */
export function formatCount(count, noun) {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Writes one of the server's messages as a sentence.
 * @param {string} message
 */
export function asSentence(message) {
  return capitalised(message) + (/[.?…]$/.test(message) ? "" : ".");
}

/** @param {string} text */
function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * Gives "Daily · 3 players".
 * @param {unknown[]} facts Those that are falsy are left out.
 */
export function formatFacts(...facts) {
  return facts.filter(Boolean).join(" · ");
}
