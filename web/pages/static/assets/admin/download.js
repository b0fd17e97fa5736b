// Saves data from the page as a file.

import { element } from "../ui/dom.js";

/** A browser may read the link well after the click, as when it first asks whether to allow the download. */
const LINK_LIFETIME_MS = 10 * 60_000;

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), LINK_LIFETIME_MS);
}
