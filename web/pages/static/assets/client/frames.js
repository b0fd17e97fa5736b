// Turns the frames of a live socket into standings.

/** @import { Entry, Standings } from "./api.js" */

/** @typedef {Standings & {type: "snapshot"}} Snapshot */
/** @typedef {Omit<Standings, "entries"> & {type: "delta", changed?: Entry[], removed?: string[]}} Delta */
/** @typedef {Snapshot | Delta | {type: "heartbeat"}} Frame */

const utf8 = new TextEncoder();

/**
 * Returns the standings after a frame: the same object when the frame, a heartbeat or an unknown type, changes nothing.
 * @param {Standings | undefined} standings
 * @param {Frame} frame
 * @returns {Standings | undefined}
 */
export function applyFrame(standings, frame) {
  if (frame.type === "snapshot") return frame;
  if (frame.type !== "delta" || !standings) return standings;

  const { changed = [], removed = [], ...rest } = frame;
  const entries = new Map([...standings.entries, ...changed].map((entry) => [entry.player, entry]));
  for (const player of removed) entries.delete(player);
  return { ...rest, entries: [...entries.values()].sort((a, b) => a.rank - b.rank || byBytes(a.player, b.player)) };
}

/**
 * Orders ids as the server does. JavaScript's own order is by UTF-16, which differs for emoji.
 * @param {string} a
 * @param {string} b
 */
function byBytes(a, b) {
  const [left, right] = [utf8.encode(a), utf8.encode(b)];
  for (const [i, byte] of left.entries()) {
    if (byte !== right[i]) return byte - (right[i] ?? -1);
  }
  return left.length - right.length;
}
