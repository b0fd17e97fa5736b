// The entries made on this device for one board. Each is an item of its own in localStorage, so that it outlasts the
// tab, and two tabs never overwrite each other's entries.

/** @import { Person } from "./roster.js" */
/** @import { ScoreValues } from "../ui/score-fields.js" */
import { exactText, parseExact } from "../ui/exact-json.js";

/** @typedef {{person: Person, place?: number, values: ScoreValues}} Line One player's part of an entry. */

/**
 * @typedef {object} Draft What a form gives.
 * @property {Line[]} lines One for a score, and more for a match.
 * @property {number} [date] The time that the scorekeeper chose, if any.
 */

/**
 * @typedef {object} Row Where a player stood once an entry had counted, or had been undone.
 * @property {number | null} rank
 * @property {number} score
 * @property {`${number}`} [exactScore]
 * @property {{rank: number | null} | null} [previous]
 * @property {unknown[]} [final] The final periods that an undo left as they were.
 */

/**
 * @typedef {object} Progress
 * @property {string} id Every try has it, so the entry counts once.
 * @property {number} revision How often it has been fixed.
 * @property {number} enteredAt By the device's clock.
 * @property {"waiting" | "refused" | "counted" | "undone"} state
 * @property {number} [triedAt] The time of the first try that may have counted.
 * @property {boolean} [undo] It is to be struck, once it has counted.
 * @property {string} [reason] Why it, or its undo, was refused.
 * @property {Row[]} [rows] In the order of its lines.
 */

/** @typedef {Draft & Progress} Entry */

/** The most finished entries that are kept, and for how long. */
const MAX_FINISHED = 50;
const KEEP_FINISHED_MS = 7 * 86_400_000;

/**
 * Whether the server has yet to answer an entry, or its undo.
 * @param {Entry} entry
 */
export const isPending = ({ state, undo }) => state === "waiting" || (state === "counted" && undo === true);

/** It dispatches `change` when any tab changes an entry, and then `write` if it was this one. */
export class Outbox extends EventTarget {
  #prefix;
  /** @type {Map<string, string>} The items that the browser would not store. */
  #unsaved = new Map();

  /** @param {string} board */
  constructor(board) {
    super();
    this.#prefix = `rankcast.entry.${board}.`;
    addEventListener("storage", () => this.dispatchEvent(new Event("change")));
    this.#prune();
  }

  /** @returns {Entry[]} Oldest first. */
  list() {
    const items = new Map([...this.#stored(), ...this.#unsaved]);
    return [...items.values()].map(parseExact).sort((a, b) => a.enteredAt - b.enteredAt);
  }

  /** Whether closing the tab would lose an entry that has not counted. */
  get atRisk() {
    return [...this.#unsaved.values()].map(parseExact).some((entry) => isPending(entry) || entry.state === "refused");
  }

  /** @param {Draft} draft */
  add(draft) {
    const id = crypto.getRandomValues(new BigUint64Array(2)).join("-");
    this.#prune();
    this.#write(id, { ...draft, id, revision: 0, enteredAt: Date.now(), state: "waiting" });
    return id;
  }

  /**
   * Returns an entry as it is now, unless it has since been fixed, dropped or given another state.
   * @param {Entry} seen
   */
  current(seen) {
    const entry = this.list().find(({ id }) => id === seen.id);
    return entry?.revision === seen.revision && entry.state === seen.state ? entry : undefined;
  }

  /**
   * Changes an entry if it is still `current`, and returns the result. So a late reply undoes no other tab's work.
   * @param {Entry} seen
   * @param {Partial<Entry>} changes
   */
  update(seen, changes) {
    const current = this.current(seen);
    const changed = current && { ...current, ...changes };
    if (changed) this.#write(seen.id, changed);
    return changed;
  }

  /** @param {Entry} seen */
  drop(seen) {
    if (this.current(seen)) this.#write(seen.id, undefined);
  }

  #prune() {
    const finished = this.list().filter((entry) => !isPending(entry) && entry.state !== "refused");
    for (const [newer, entry] of finished.reverse().entries()) {
      if (newer >= MAX_FINISHED || Date.now() - entry.enteredAt > KEEP_FINISHED_MS) this.#write(entry.id, undefined);
    }
  }

  /** @returns {[key: string, text: string][]} */
  #stored() {
    try {
      return Object.entries(localStorage).filter(([key]) => key.startsWith(this.#prefix));
    } catch {
      return []; // The browser blocks storage.
    }
  }

  /**
   * @param {string} id
   * @param {Entry | undefined} entry
   */
  #write(id, entry) {
    const key = this.#prefix + id;
    this.#unsaved.delete(key);
    try {
      if (entry) localStorage.setItem(key, exactText(entry));
      else localStorage.removeItem(key);
    } catch {
      if (entry) this.#unsaved.set(key, exactText(entry));
    }
    for (const type of ["change", "write"]) this.dispatchEvent(new Event(type));
  }
}
