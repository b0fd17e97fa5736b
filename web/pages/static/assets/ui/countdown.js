// Counts down, by this device's clock, until the board opens or closes or its period ends.

/** @import { BoardState } from "../element.js" */
import { element, setText } from "./dom.js";
import { formatInstant, formatRemaining, windowOf } from "./format.js";
import { datesOf } from "./phase.js";

const TICK_MS = 250;
const URGENT_MS = 60_000;

export class Countdown {
  #label = element("span");
  #time = element("time");
  #timer = 0;

  element = element(
    "p",
    { class: "countdown", part: "countdown", role: "timer", hidden: "" },
    this.#label,
    " ",
    this.#time,
  );

  /** @param {BoardState} shown */
  show(shown) {
    this.stop();
    this.#timer = setInterval(() => this.#tick(shown), TICK_MS);
    this.#tick(shown);
  }

  stop() {
    clearInterval(this.#timer);
  }

  /** @param {BoardState} shown */
  #tick(shown) {
    const now = Date.now();
    const deadline = nextDeadline(shown, now);
    this.element.hidden = !deadline;
    if (!deadline) return this.stop();

    const { at, before, after } = deadline;
    const over = at <= now && after;
    setText(this.#label, over || before);
    setText(this.#time, over ? formatInstant(at) : formatRemaining(at - now));
    this.#time.dateTime = new Date(at).toISOString();
    this.element.dataset.phase = over ? "over" : at - now < URGENT_MS ? "urgent" : "running";
  }
}

/**
 * Returns the deadline to count down to. Without an `after` label, the countdown stays at zero until the server starts
 * the next period.
 * @param {BoardState} shown
 * @param {number} now
 * @returns {{at: number, before: string, after?: string} | undefined}
 */
function nextDeadline(shown, now) {
  const { standings, table } = shown;
  if (!standings) return undefined;
  const { opens, closes, ends } = datesOf(shown);
  if (opens > now) return { at: opens, before: "Opens in" };
  if (closes < Infinity && closes <= ends) return { at: closes, before: "Closes in", after: "Closed" };
  if (ends === Infinity) return undefined;
  if (windowOf(shown)?.sum) return { at: ends, before: "Updates in" };
  return { at: ends, before: "Ends in", after: table.period && "Ended" };
}
