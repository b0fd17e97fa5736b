// Parts that several cards use.

import { element } from "../../ui/dom.js";

let lists = 0;

/**
 * A card that most boards do not need. It is folded unless the board uses it.
 * @param {string} title
 * @param {unknown} inUse
 * @param {(Node | string)[]} children
 */
export function foldedPanel(title, inUse, ...children) {
  const body = element("div", { class: "stack" }, ...children);
  const panel = element("details", { class: "panel" }, element("summary", {}, title), body);
  panel.open = Boolean(inUse);
  return panel;
}

/**
 * Offers some values in a field that takes any text. Add the result to the page.
 * @param {HTMLInputElement} control
 * @param {string[]} values
 */
export function suggestions(control, values) {
  const id = `suggestions-${++lists}`;
  control.setAttribute("list", id);
  return element("datalist", { id }, ...values.map((value) => element("option", { value })));
}

/**
 * Tells the other cards of an edit that was made with a button.
 * @param {Element} node
 */
export const announceEdit = (node) => node.dispatchEvent(new Event("input", { bubbles: true }));
