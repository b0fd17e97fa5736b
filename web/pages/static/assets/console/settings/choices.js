// A list whose choices are typed in another card, such as the board's windows.

import { element } from "../../ui/dom.js";

export class Choices {
  /** @type {string[]} */
  #values = [];

  element = element("select");

  /** @param {string} value */
  constructor(value) {
    this.#draw([[value, value]], value);
  }

  get value() {
    return this.element.value;
  }

  /**
   * Offers new choices. If the chosen one was renamed, it stays chosen. If it was removed, it stays in the list, so
   * that saving is refused and nothing else is chosen unnoticed.
   * @param {[value: string, label: string][]} choices
   */
  offer(choices) {
    const values = choices.map(([value]) => value);
    const renamed = values.length === this.#values.length ? values[this.#values.indexOf(this.value)] : undefined;
    const chosen = values.includes(this.value) ? this.value : (renamed ?? (this.value || values[0] || ""));
    this.#values = values;
    this.#draw(!chosen || values.includes(chosen) ? choices : [...choices, [chosen, `${chosen} (gone)`]], chosen);
  }

  /** @type {(choices: [value: string, label: string][], chosen: string) => void} */
  #draw(choices, chosen) {
    this.element.replaceChildren(...choices.map(([value, label]) => element("option", { value }, label)));
    this.element.value = chosen;
  }
}
