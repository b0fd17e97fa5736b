// Fits rows to a height, and turns the pages when there are more. Its styles are in element.css.

import { element } from "./dom.js";

/** The table's head, in rows. It is --head in standings.css. */
const HEAD = 0.6;

export class Pager {
  #stage;
  #redraw;
  /** As tall as a row would like to be. */
  #gauge = element("div", { class: "gauge" });
  #observer = new ResizeObserver(() => requestAnimationFrame(() => this.#redraw()));
  #observing = false;
  #page = 0;
  #turnMs = 0;
  #ticker = 0;

  element = element("div", { class: "pages", role: "img", hidden: "" });

  /**
   * @param {HTMLElement} stage What the rows must fit in.
   * @param {() => void} redraw Called when other rows are due.
   */
  constructor(stage, redraw) {
    this.#stage = stage;
    this.#redraw = redraw;
    stage.append(this.#gauge);
  }

  /**
   * Returns the range of rows to show now.
   * @param {number} count How many there are.
   * @param {{fit: boolean, limit: number, turnMs: number}} options With a `turnMs` of 0, the page stays.
   * @returns {[from: number, to: number]}
   */
  show(count, { fit, limit, turnMs }) {
    this.element.hidden = !fit;
    if (!fit) {
      this.stop();
      return [0, count];
    }
    if (!this.#observing) this.#observer.observe(this.#stage);
    this.#observing = true;

    const room = Math.round(this.#stage.clientHeight / this.#gauge.offsetHeight - HEAD) || 1;
    const rows = Math.max(1, Math.min(limit || 1, room));
    const pages = Math.ceil(count / rows);
    if (this.#page >= pages) this.#page = 0;
    this.#stage.style.setProperty("--rows", `${rows}`);
    this.#turnEvery(pages > 1 ? turnMs : 0);

    const dots = Array.from({ length: pages > 1 ? pages : 0 }, (_, i) =>
      element("i", i === this.#page ? { class: "now" } : {}),
    );
    this.element.replaceChildren(...dots);
    this.element.setAttribute("aria-label", `Page ${this.#page + 1} of ${pages || 1}`);
    return [this.#page * rows, (this.#page + 1) * rows];
  }

  rewind() {
    this.#page = 0;
  }

  stop() {
    this.#observer.disconnect();
    this.#observing = false;
    this.#turnEvery(0);
  }

  /** @param {number} turnMs */
  #turnEvery(turnMs) {
    if (turnMs === this.#turnMs) return;
    this.#turnMs = turnMs;
    clearInterval(this.#ticker);
    if (!turnMs) return;
    this.#ticker = setInterval(() => {
      this.#page++;
      this.#redraw();
    }, turnMs);
  }
}
