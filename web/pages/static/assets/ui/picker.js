// Tabs for the window, and lists for the period and the segment. Each shows only when there is a choice to make.
// They are the browser's own radio buttons and selects, so they work by keyboard. Its styles are in picker.css.

/** @import { Client } from "../../client.js" */
/** @import { BoardState, Table } from "../element.js" */
import { element } from "./dom.js";
import { formatPeriod, formatWindow, windowOf } from "./format.js";

const MAX_CHOICES = 200;
/** The server sends no frame for a past period's first score, so an update reloads the lists if they are this old. */
const REREAD_MS = 30_000;

/** @returns {{key: string, readAt: number, periods: string[], segments: string[]}} */
const noLists = () => ({ key: "", readAt: 0, periods: [], segments: [] });

export class Picker {
  #tabs = element("div", { class: "tabs", role: "radiogroup", "aria-label": "Window" });
  #period = element("select", { "aria-label": "Period" });
  #segment = element("select", { "aria-label": "Segment" });
  #lists = noLists();
  /** @type {BoardState | undefined} */
  #shown;

  element = element("div", { class: "picker", part: "controls", hidden: "" }, this.#tabs, this.#period, this.#segment);

  /** @param {(change: Table) => void} onPick An empty value means the default. */
  constructor(onPick) {
    // A period's label means nothing in another window.
    this.#tabs.onchange = ({ target }) =>
      onPick({ window: /** @type {HTMLInputElement} */ (target).value, period: "" });
    this.#period.onchange = () => onPick({ period: this.#period.value });
    this.#segment.onchange = () => onPick({ segment: this.#segment.value });
  }

  /**
   * @param {BoardState | undefined} shown Without one, the picker hides.
   * @param {Client} client
   */
  show(shown, client) {
    if (!shown?.settings) this.#lists = noLists();
    else if (shown.table.window !== this.#shown?.table.window)
      this.#lists = { ...noLists(), segments: this.#lists.segments };
    this.#shown = shown;
    this.#draw();
    if (shown?.settings && shown.standings) void this.#read(shown, client);
  }

  /**
   * @param {BoardState} shown
   * @param {Client} client
   */
  async #read(shown, client) {
    const { window, period } = shown.table;
    const key = JSON.stringify([shown.board, window, shown.standings?.period, shown.standings?.total === 0]);
    if (key === this.#lists.key && Date.now() - this.#lists.readAt < REREAD_MS) return;
    const lists = (this.#lists = { ...this.#lists, key, readAt: Date.now() });

    /** @type {(kind: string, query: Table) => Promise<string[]>} */
    const list = async (kind, query) => {
      const reply = await client.call("GET", ["boards", shown.board, `${kind}s`], {
        query: { ...query, limit: MAX_CHOICES },
      });
      return reply[`${kind}s`].map((/** @type {Record<string, string>} */ item) => item[kind]);
    };
    try {
      const periods = windowOf(shown)?.every ? list("period", { window }) : [];
      const segments = shown.segments ?? list("segment", { window, period });
      [lists.periods, lists.segments] = await Promise.all([periods, segments]);
    } catch {
      lists.readAt = 0; // The status shows the outage, and the next frame retries.
    }
    this.#draw();
  }

  #draw() {
    const shown = this.#shown;
    if (!shown?.settings) {
      this.element.hidden = true;
      return;
    }
    const window = windowOf(shown);
    const { period = "", segment = "" } = shown.table;

    const { windows } = shown.settings;
    fill(this.#tabs, windows, (spec) =>
      element("label", {}, element("input", { type: "radio", name: "window", value: spec.name }), formatWindow(spec)),
    );
    for (const tab of this.#tabs.querySelectorAll("input")) tab.checked = tab.value === window?.name;
    this.#tabs.hidden = windows.length === 1 && Boolean(window);

    // Skip the first period, which is the current one. The default option follows it across rollovers.
    setOptions(this.#period, this.#lists.periods.slice(1), period, (label) =>
      label ? formatPeriod(label) : "Current period",
    );
    this.#period.hidden = !window?.every && !period;
    setOptions(this.#segment, shown.segments ?? this.#lists.segments, segment, (name) => name || "All segments");
    this.#segment.hidden = this.#segment.length === 1;
    this.element.hidden = [this.#tabs, this.#period, this.#segment].every((control) => control.hidden);
  }
}

/**
 * Offers the default, the listed values, and the chosen one even if it is not listed.
 * @param {HTMLSelectElement} select
 * @param {string[]} values
 * @param {string} chosen
 * @param {(value: string) => string} labelOf
 */
function setOptions(select, values, chosen, labelOf) {
  fill(select, [...new Set(["", ...values, chosen])], (value) => element("option", { value }, labelOf(value)));
  if (select.value !== chosen) select.value = chosen;
}

/** @type {WeakMap<HTMLElement, string>} */
const filledWith = new WeakMap();

/**
 * Replaces the children only if the values changed, which keeps the focus and leaves an open list open.
 * @template Value
 * @param {HTMLElement} parent
 * @param {Value[]} values
 * @param {(value: Value) => HTMLElement} make
 */
function fill(parent, values, make) {
  const key = JSON.stringify(values);
  if (filledWith.get(parent) !== key) parent.replaceChildren(...values.map(make));
  filledWith.set(parent, key);
}
