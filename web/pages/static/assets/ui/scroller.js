// Lets the viewer go on down a table. After "Show more", one range of rows follows the part that is on screen, and the
// rest of the table is blank space. So a long scroll takes no more memory or sockets than a short one.

import { element } from "./dom.js";

/** The most rows that a socket may watch. */
const RANGE = 100;
/** Ranges start at multiples of this, so that viewers share them. */
const STEP = 50;
/** How many rows the screen may be from the middle of the range. It is over half a step, so that ranges do not alternate. */
const SLACK = 30;
const SCROLL_CHECK_MS = 100;

export class Scroller {
  #body;
  #onChange;
  /** @type {number | undefined} */
  #offset;
  /** How far down the viewer has been, in rows. */
  #reach = 0;
  /** How many rows the table has room for. */
  #length = 0;
  #timer = 0;

  element = element("button", { type: "button", class: "more", part: "more", hidden: "" }, "Show more");

  /**
   * @param {HTMLElement} body The rows, which all have the same height.
   * @param {() => void} onChange
   */
  constructor(body, onChange) {
    this.#body = body;
    this.#onChange = onChange;
    this.element.onclick = () => {
      // Scroll events do not bubble, but capturing gets those of any box that holds the element.
      addEventListener("scroll", this.#onScroll, { capture: true, passive: true });
      this.#moveTo(this.#length);
    };
  }

  /** The rows to watch, once the viewer has asked for more. */
  get range() {
    return this.#offset === undefined ? undefined : { offset: this.#offset, limit: RANGE };
  }

  /**
   * Returns how many rows to leave room for, or 0 until the viewer has asked for more.
   * @param {number} first How many rows are shown without asking.
   * @param {number} total
   * @param {boolean} offered Whether the viewer may ask.
   */
  show(first, total, offered) {
    this.#length = Math.min(total, Math.max(first, this.#reach));
    this.element.hidden = !offered || this.#length >= total;
    return this.range ? this.#length : 0;
  }

  close() {
    removeEventListener("scroll", this.#onScroll, { capture: true });
    clearTimeout(this.#timer);
    this.#timer = this.#reach = 0;
    this.#offset = undefined;
  }

  #onScroll = () => {
    this.#timer ||= setTimeout(() => {
      this.#timer = 0;
      const { top, bottom, height } = this.#body.getBoundingClientRect();
      if (height === 0 || bottom < 0 || top > innerHeight) return;
      const middle = this.#length * Math.max(0, Math.min(1, (innerHeight / 2 - top) / height));
      if (Math.abs(middle - (this.#offset ?? 0) - RANGE / 2) > SLACK) this.#moveTo(middle);
    }, SCROLL_CHECK_MS);
  };

  /** @param {number} middle */
  #moveTo(middle) {
    const offset = Math.max(0, Math.round(middle / STEP) * STEP - RANGE / 2);
    if (offset === this.#offset) return;
    this.#offset = offset;
    this.#reach = Math.max(this.#reach, offset + RANGE);
    this.#onChange();
  }
}
