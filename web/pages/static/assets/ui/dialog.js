// Modal dialogs. The browser traps the focus in one, closes it on Escape, and gives the focus back.

import { element } from "./dom.js";
import { actions, button } from "./form.js";

/**
 * @param {string} title
 * @param {(Node | string)[]} children
 */
export function openDialog(title, ...children) {
  const heading = element("h2", {}, element("bdi", {}, title));
  const close = button("✕", () => dialog.close(), { "aria-label": "Close" });
  const dialog = element("dialog", { "aria-label": title }, element("header", {}, heading, close), ...children);
  // A dialog belongs to the page under it, so it goes when Back or a link shows another.
  const closeDialog = () => dialog.close();
  addEventListener("hashchange", closeDialog);
  dialog.addEventListener("close", () => {
    removeEventListener("hashchange", closeDialog);
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Asks the user to confirm an action that cannot be undone. The focus starts on Cancel.
 * @param {string} question
 * @param {string} consequence
 * @param {string} verb
 * @returns {Promise<boolean>}
 */
export function askToConfirm(question, consequence, verb) {
  const cancel = button("Cancel", () => dialog.close(), { autofocus: "" });
  const proceed = button(verb, () => dialog.close("yes"), { class: "danger" });
  const dialog = openDialog(question, element("p", {}, consequence), actions(cancel, proceed));
  dialog.role = "alertdialog";
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes")));
}
