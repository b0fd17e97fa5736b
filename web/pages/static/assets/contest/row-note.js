// What a contest adds to a row: its zone or prize, and the button that opens a team. Its styles are in contest.css.

/** @import { Zone } from "./types.js" */
import { element, setAttribute, setText } from "../ui/dom.js";

/** @typedef {{zone?: Zone, prize?: string, onOpen?: () => void}} Note */

const ZONE_NAMES = { promote: "Going up", stay: "", demote: "Going down" };

export class RowNote {
  #text = element("span", { class: "row-note", part: "note" });
  #open = element("button", { type: "button", class: "open-team", hidden: "" });

  elements = [this.#open, this.#text];

  /**
   * @param {Note} note
   * @param {string} name The row's.
   */
  show({ zone = "stay", prize, onOpen }, name) {
    setText(this.#text, prize ?? ZONE_NAMES[zone]);
    setAttribute(this.#text, "title", prize);
    setAttribute(this.#text, "data-zone", zone === "stay" ? "" : zone);
    this.#open.hidden = !onOpen;
    this.#open.onclick = onOpen ?? null;
    setAttribute(this.#open, "aria-label", onOpen && `Members of ${name}`);
  }
}
