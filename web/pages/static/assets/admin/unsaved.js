// Keeps track of forms that have unsaved edits, so that a page can ask before it leaves them.

import { askToConfirm } from "../ui/dialog.js";

/** @type {Map<Element, () => boolean>} */
const guarded = new Map();

/**
 * Guards a form for as long as it is on the page.
 * @param {Element} form
 * @param {() => boolean} isEdited
 */
export function guardEdits(form, isEdited) {
  guarded.set(form, isEdited);
}

const hasEdits = () => [...guarded].some(([form, isEdited]) => form.isConnected && isEdited());

/** Asks before edits are lost, and returns whether to go on. Call it before the page's content is replaced. */
export async function mayLeave() {
  if (hasEdits() && !(await askToConfirm("Leave without saving?", "Your changes will be lost.", "Leave"))) return false;
  guarded.clear();
  return true;
}

addEventListener("beforeunload", (event) => {
  if (hasEdits()) event.preventDefault();
});
