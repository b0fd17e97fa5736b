// Builds and updates elements. Strings only ever become text nodes, so users' text cannot turn into markup.

import { setTitle } from "./title.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/**
 * Sets the text only if it differs, which keeps any selection and stops a screen reader from repeating it.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * @param {Element} node
 * @param {string} name
 * @param {string | null | undefined} value An empty one removes the attribute.
 */
export function setAttribute(node, name, value) {
  if (value) node.setAttribute(name, value);
  else node.removeAttribute(name);
}

/** @param {string} id */
export function byId(id) {
  const node = document.getElementById(id);
  if (!node) throw new Error(`the page has no #${id}`);
  return node;
}

/**
 * Sets the page's #title heading and the document's title.
 * @param {string} title
 */
export function showTitle(title) {
  setTitle(byId("title"), title);
  document.title = `${title} · Rankcast`;
}
