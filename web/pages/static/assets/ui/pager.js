// Fits rows to a height, and turns the pages when there are more. Its styles are in element.css.

import { element } from "./dom.js";

/** The height of the table's header, in rows. It must match --head in standings.css. */
const HEAD = 0.6;

export class Pager {
  #viewport;
  #redraw;
  /** An invisible element with the preferred height of a row. */
  #rowRuler = element("div", { class: "row-ruler" });
  #observer = new ResizeObserver(() => requestAnimationFrame(() => this.#redraw()));
  #observing = false;
  #page = 0;
  #turnMs = 0;
  #timer = 0;

  element = element("div", { class: "pages", role: "img", hidden: "" });

  /**
   * @param {HTMLElement} viewport What the rows must fit in.
   * @param {() => void} redraw Called when the page turns or the size changes.
   */
  constructor(viewport, redraw) {
    this.#viewport = viewport;
    this.#redraw = redraw;
    viewport.append(this.#rowRuler);
  }

  /**
   * Returns the range of rows to show now.
   * @param {number} count How many there are.
   * @param {{fit: boolean, limit: number, turnMs: number, extra: number}} options With a `turnMs` of 0, the page stays.
   *   `extra` is how many pixels taller than usual each row is.
   * @returns {[from: number, to: number]}
   */
  show(count, { fit, limit, turnMs, extra }) {
    this.element.hidden = !fit;
    if (!fit) {
      this.stop();
      return [0, count];
    }
    if (!this.#observing) this.#observer.observe(this.#viewport);
    this.#observing = true;

    const row = this.#rowRuler.offsetHeight;
    const capacity = Math.round((this.#viewport.clientHeight - HEAD * row) / (row + extra)) || 1;
    const rows = Math.max(1, Math.min(limit || 1, capacity));
    const pages = Math.ceil(count / rows);
    if (this.#page >= pages) this.#page = 0;
    this.#viewport.style.setProperty("--rows", `${rows}`);
    this.#turnEvery(pages > 1 ? turnMs : 0);

    const dots = Array.from({ length: pages > 1 ? pages : 0 }, (_, i) =>
      element("i", i === this.#page ? { class: "current" } : {}),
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
    clearInterval(this.#timer);
    if (!turnMs) return;
    this.#timer = setInterval(() => {
      this.#page++;
      this.#redraw();
    }, turnMs);
  }
}
