// Draws tables one under another with the same columns, and fits their rows to the width. Its styles are in
// standings.css.

/** @import { Look, Part, RowTable } from "./table.js" */
import { element } from "./dom.js";
import { formatInteger } from "./format.js";

/** With less room for a name than this, in em, the rows take a second line. */
const MIN_NAME_EM = 6;
/** The same, if a name is cut short and there are columns to move. */
const MIN_LONG_NAME_EM = 13;
/** The height that a long prefix and suffix add, in em, when they are set above and below a score. */
const UNITS_EM = 0.5;

export class Standings {
  #grid;
  #onResize;
  /** The width and the columns. While they stay, rows only ever grow, so that the layout cannot flip back and forth. */
  #space = "";
  #columns = "";
  #content = "";

  /** How many pixels taller than usual each row is. */
  extraHeight = 0;

  /**
   * @param {HTMLElement[]} children The tables, and whatever stands between them.
   * @param {() => void} onResize Called when `extraHeight` has changed.
   */
  constructor(children, onResize) {
    this.#onResize = onResize;
    this.#grid = element("div", { class: "tables" }, ...children);
    this.element = element("div", { class: "standings", hidden: "" }, this.#grid);
    new ResizeObserver(() => requestAnimationFrame(() => this.#fit())).observe(this.element);
  }

  /**
   * @param {[RowTable, Part][]} tables
   * @param {Look} look
   */
  show(tables, look) {
    const digits = Math.max(...tables.map(([table, part]) => table.show(part, look)));
    const entries = tables.flatMap(([, { lines }]) => lines.map(({ entry }) => entry));
    const rankDigits = formatInteger(Math.max(0, ...entries.map(({ rank }) => rank))).length;
    this.element.hidden = tables.every(([table]) => table.element.hidden);
    this.element.style.setProperty("--digits", `${digits}`);
    this.element.style.setProperty("--rank-digits", `${rankDigits}`);
    this.element.style.setProperty("--numbers", "auto ".repeat(look.columns.length + 1));
    this.#columns = JSON.stringify([look.columns, look.settings?.format]);

    // Measuring is slow, and is needless when only the digits differ.
    const content = this.#grid.textContent?.replace(/\d/g, "0") ?? "";
    if (content !== this.#content) this.#fit();
    this.#content = content;
  }

  #fit() {
    const width = this.element.clientWidth;
    const firstName = this.#all("tbody .player")[0];
    if (!width || !firstName) return;
    const { classList, style } = this.element;
    const before = this.extraHeight;
    const space = `${width} ${this.#columns}`;
    if (space !== this.#space) {
      classList.remove("stacked");
      this.extraHeight = 0;
    }
    this.#space = space;

    const em = parseFloat(getComputedStyle(firstName).fontSize);
    const room = firstName.offsetWidth / em;
    const isCut = (/** @type {HTMLElement} */ name) => overflows(name) || name.scrollHeight > name.clientHeight + em / 2;
    const longNames = this.#fitNames();
    const couldGain = room < MIN_LONG_NAME_EM && this.#all("td.details").length > 0 && longNames.some(isCut);
    if (!classList.contains("stacked") && (room < MIN_NAME_EM || couldGain)) {
      classList.add("stacked");
      this.#fitNames();
    }
    if (classList.contains("stacked")) {
      const details = Math.max(0, ...this.#all("td.details").map((cell) => cell.offsetHeight));
      const units = this.#grid.querySelector(".amount small:not(:empty)") ? UNITS_EM * em : 0;
      this.extraHeight = Math.max(this.extraHeight, Math.ceil(details + units));
    }
    style.setProperty("--extra", `${this.extraHeight}px`);
    if (this.extraHeight !== before) requestAnimationFrame(this.#onResize);
  }

  /** Marks and returns the names that do not fit on one line. */
  #fitNames() {
    const names = this.#all("bdi");
    for (const name of names) name.classList.remove("long");
    const long = names.filter(overflows);
    for (const name of long) name.classList.add("long");
    return long;
  }

  /** @param {string} selector */
  #all(selector) {
    return /** @type {HTMLElement[]} */ ([...this.#grid.querySelectorAll(selector)]);
  }
}

/** @param {HTMLElement} node */
function overflows(node) {
  return node.scrollWidth > node.clientWidth;
}
