// A list that the server gives a page at a time.

import { element } from "../ui/dom.js";
import { button, Outcome } from "../ui/form.js";

/** @typedef {(after?: string) => Promise<{items: any[], next?: string, total?: number}>} PageReader */

export class PagedList {
  #list;
  #more;
  #row;
  #outcome = new Outcome();
  /** @type {PageReader | undefined} */
  #read;

  /**
   * Called after each page, and after a failure, which has no `total`.
   * @type {((state: {listed: number, total?: number, finished: boolean, failed?: boolean}) => void) | undefined}
   */
  onChange;

  /**
   * @param {string} label
   * @param {string} moreLabel
   * @param {(item: any) => HTMLElement} row
   */
  constructor(label, moreLabel, row) {
    this.#list = element("ul", { class: "list", "aria-label": label });
    this.#more = button(moreLabel, () => {}, { hidden: "" });
    this.#row = row;
    this.elements = [this.#list, this.#outcome.element, this.#more];
  }

  /**
   * Starts the list again. Pages that an earlier reader is still reading are ignored.
   * @param {PageReader} read
   */
  show(read) {
    this.#read = read;
    this.#list.replaceChildren();
    this.#more.hidden = true;
    return this.#load(read, undefined);
  }

  /**
   * @param {PageReader} read
   * @param {string | undefined} after
   */
  async #load(read, after) {
    this.#more.onclick = null;
    this.#outcome.show("");
    try {
      const { items, next, total } = await read(after);
      if (read !== this.#read) return;
      this.#list.append(...items.map((item) => this.#row(item)));
      this.#more.hidden = !next;
      after = next;
      this.onChange?.({ listed: this.#list.childElementCount, total, finished: !next });
    } catch (error) {
      if (read !== this.#read) return;
      this.#outcome.fail(error);
      this.onChange?.({ listed: this.#list.childElementCount, finished: false, failed: true });
    }
    this.#more.onclick = () => this.#load(read, after);
  }
}
