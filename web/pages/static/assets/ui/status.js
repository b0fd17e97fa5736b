// Shows whether the rows are live and, if not, how old they are. Its styles are in headline.css.

import { element, setText } from "./dom.js";
import { formatAge } from "./format.js";

export const LABELS = {
  connecting: "Connecting",
  live: "Live",
  settling: "Settling",
  upcoming: "Not open yet",
  closed: "Closed",
  ended: "Ended",
  final: "Final",
  stale: "Stale",
  reconnecting: "Reconnecting",
  paused: "Paused",
  refused: "Off air",
};

export class Status {
  // The age is outside the live region, or a screen reader would count the seconds aloud.
  #label = element("strong", { role: "status" });
  #age = element("span", { class: "age" });
  #timer = 0;

  element = element("p", { class: "status", part: "status" }, this.#label, this.#age);

  /**
   * @param {keyof typeof LABELS} state
   * @param {number} [behindSince] The `Date.now()` from which the rows may be out of date.
   */
  show(state, behindSince) {
    this.element.dataset.state = state;
    setText(this.#label, LABELS[state]);
    clearInterval(this.#timer);
    this.#age.hidden = behindSince === undefined;
    if (behindSince === undefined) return;

    // Stale rows may have been old already when they came.
    const bound = state === "stale" ? "at least " : "";
    const tick = () => setText(this.#age, `${bound}${formatAge(Date.now() - behindSince)} old`);
    tick();
    this.#timer = setInterval(tick, 250);
  }
}
