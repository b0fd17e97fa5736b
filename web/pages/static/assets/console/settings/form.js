// Changes a board's settings. It sends only those that were edited, and never overwrites someone else's change.

/** @import { Client, Settings } from "../../../client.js" */
/** @import { Values } from "./cards.js" */
import { Refusal } from "../../../client.js";
import { guardEdits } from "../../admin/unsaved.js";
import { element } from "../../ui/dom.js";
import { exactText } from "../../ui/exact-json.js";
import { actions, button, form, submit } from "../../ui/form.js";
import { readSettings, writeSettings } from "./api.js";
import { Cards } from "./cards.js";

/** @type {(a: unknown, b: unknown) => boolean} */
const same = (a, b) => exactText(a) === exactText(b);

/**
 * @param {Client} admin
 * @param {string} board
 * @param {(settings: Settings) => void} onChange
 */
export async function settingsForm(admin, board, onChange) {
  const holder = element("div", { class: "stack" });
  const saveButton = submit("Save settings");
  const reload = button("Drop my changes and load theirs", () => load(latest), { hidden: "" });
  /** The settings as they were last read from the server. */
  let latest = (await readSettings(admin, board)).settings;
  /** @type {Values} The settings from which the cards were filled in. */
  let base;
  /** @type {Values} What the cards read before any edit. */
  let unedited;
  /** @type {Cards} */
  let cards;

  /** @param {Settings} settings */
  function fill(settings) {
    const unfolded = [...holder.children].map((card) => card.hasAttribute("open"));
    cards = new Cards(settings, { admin, onWindowRemoved });
    [base, unedited] = [{ ...settings }, cards.read()];
    cards.elements.forEach((card, i) => unfolded[i] && card.setAttribute("open", ""));
    holder.replaceChildren(...cards.elements);
    reload.hidden = true;
  }

  /** @param {Settings} settings */
  function load(settings) {
    fill(settings);
    saveButton.focus({ preventScroll: true }); // The control that had the focus is gone.
    node.querySelector(":scope > .outcome")?.replaceChildren();
    onChange(settings);
  }

  /** @param {string} window */
  function onWindowRemoved(window) {
    for (const values of [base, unedited]) {
      values.windows = values.windows.filter((/** @type {{name: string}} */ { name }) => name !== window);
    }
  }

  /** @returns {Values} */
  function readChanges() {
    return Object.fromEntries(Object.entries(cards.read()).filter(([key, value]) => !same(value, unedited[key])));
  }

  /** @param {Values} changes */
  function refuseConflicts(changes) {
    const current = /** @type {Values} */ (latest);
    const keys = Object.keys(changes).filter(
      (key) => !same(current[key], base[key]) && !same(current[key], changes[key]),
    );
    if (keys.length === 0) return;
    reload.hidden = false;
    const labels = new Intl.ListFormat("en-GB").format(keys.map((key) => `“${cards.labels[key]}”`));
    throw new Refusal("conflict", `Nothing was saved: someone else has changed ${labels} since you opened this page.`);
  }

  async function save() {
    const changes = readChanges();
    const focused = /** @type {HTMLElement | null} */ (document.activeElement);
    holder.inert = true; // An edit made now would be lost when the cards are filled in again.
    try {
      const { settings, etag } = await readSettings(admin, board);
      latest = settings;
      refuseConflicts(changes);
      if (!(await cards.confirm(changes, settings))) return;
      const written = writeSettings(admin, board, changes, etag).catch((error) => Promise.reject(cards.reword(error)));
      load((await written).settings);
      return "Saved.";
    } finally {
      holder.inert = false;
      if (holder.contains(focused)) focused?.focus({ preventScroll: true });
    }
  }

  fill(latest);
  const node = form(save, holder, actions(saveButton, reload));
  guardEdits(node, () => !same(cards.read({ skipRefused: true }), unedited));
  return node;
}
