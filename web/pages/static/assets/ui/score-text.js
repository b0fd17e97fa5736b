// A score as it is drawn: a long prefix or suffix is set in smaller type, which leaves the room to the number.

/** @import { Style } from "./score.js" */
import { element, setText } from "./dom.js";
import { splitUnits } from "./score.js";

export class ScoreText {
  #parts = [element("small"), element("span"), element("small")];

  element = element("span", { class: "amount" }, ...this.#parts);

  /**
   * @param {string} text A formatted score, or a dash.
   * @param {Style | undefined} style The style that it was formatted in, if any.
   * @returns {number} How many characters are at full size.
   */
  show(text, style) {
    const texts = splitUnits(text, style);
    for (const [i, part] of this.#parts.entries()) setText(part, texts[i] ?? "");
    return texts[1].length;
  }
}
