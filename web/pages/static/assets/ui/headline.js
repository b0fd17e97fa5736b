// The header of a board: its title, window, period, segment, countdown and connection status. The containing page
// styles the heading. The other styles are in headline.css.

/** @import { BoardState } from "../element.js" */
import { Countdown } from "./countdown.js";
import { element, setText } from "./dom.js";
import { formatCount, formatFacts, formatPeriod, formatRule, formatWindow, windowOf } from "./format.js";
import { phaseOf } from "./phase.js";
import { Status } from "./status.js";
import { setTitle } from "./title.js";

export class Headline {
  #title = element("bdi");
  #scope = element("p", { class: "scope" });
  #facts = element("p", { class: "facts" });
  #countdown = new Countdown();
  #status = new Status();
  #pause = element("button", { type: "button", class: "pause", part: "pause" }, "Pause");

  controls = element("div", { class: "controls" }, this.#status.element, this.#pause);

  /**
   * @param {"h1" | "h2"} level
   * @param {() => void} onPause
   */
  constructor(level, onPause) {
    const title = element(level, { part: "title" }, this.#title);
    this.heading = element("div", { class: "heading" }, title, this.#scope, this.#facts, this.#countdown.element);
    this.#pause.addEventListener("click", onPause);
  }

  /** @param {BoardState} shown */
  show(shown) {
    const { settings, standings, table, paused } = shown;
    setTitle(this.#title, settings?.title || shown.board || "Rankcast");

    const window = windowOf(shown);
    const scope = [
      window && (window.title || window.name !== "all" || settings?.windows.length !== 1) && formatWindow(window),
      window?.every && standings?.period && formatPeriod(standings.period),
      table.segment,
    ];
    setText(this.#scope, formatFacts(...scope));
    const count = standings && formatCount(standings.total, shown.scope?.of ? "team" : "player");
    setText(this.#facts, formatFacts(count, settings && formatRule(settings)));

    this.#countdown.show(shown);
    this.#status.show(stateOf(shown), shown.behindSince);
    setText(this.#pause, paused ? "Resume" : "Pause");
    this.#pause.disabled = !standings;
  }

  /** Stops its timers until the next `show`. */
  stop() {
    this.#countdown.stop();
    this.#status.show("connecting");
  }
}

/** @param {BoardState} shown */
function stateOf(shown) {
  const { paused, state, standings } = shown;
  if (paused) return "paused";
  // Rows stay live for the moment that it takes to replace a token.
  if (!standings || (state !== "live" && state !== "connecting")) return state;
  if (standings.settling) return "settling";
  return standings.final ? "final" : phaseOf(shown).name;
}
