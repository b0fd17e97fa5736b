// The list of a board's windows.

/** @import { WindowSpec } from "../../client/types.js" */
/** @import { CardMaker } from "./cards.js" */
import { Refusal } from "../../../client.js";
import { askToConfirm } from "../../ui/dialog.js";
import { element } from "../../ui/dom.js";
import { actions, button, note, Outcome, panel } from "../../ui/form.js";
import { formatWindow } from "../../ui/format.js";
import { announceEdit } from "./parts.js";
import { inPlainWords } from "./refusals.js";
import { FIELDS } from "./window-kinds.js";
import { WindowEditor } from "./window.js";

const MAX_WINDOWS = 8;

const labels = {
  windows: "Windows",
  prizes: "Prizes",
  ...Object.fromEntries(Object.entries(FIELDS).map(([key, { label }]) => [key, label])),
};

/** @type {CardMaker} */
export function windowsCard(settings, saved) {
  const list = element("div", { class: "stack" });
  const outcome = new Outcome();
  /** @type {Map<Element, WindowEditor>} */
  const editors = new Map();
  const all = () => [...list.children].flatMap((child) => editors.get(child) ?? []);
  const add = button("Add a window", () => edited(append({ name: "", every: "day" }, false).querySelector("select")));

  /** @param {HTMLElement | null} focus */
  function edited(focus) {
    announceEdit(list);
    focus?.focus();
  }

  /**
   * @param {WindowSpec} spec
   * @param {boolean} isSaved
   */
  function append(spec, isSaved) {
    const editor = new WindowEditor(spec, isSaved, all);
    const card = editor.element;
    const promote = () => {
      list.prepend(card);
      edited(card.querySelector("select"));
    };
    const remove = async () => {
      if (isSaved && !(await deleteSaved(spec))) return;
      card.remove();
      edited(add);
    };
    card.append(
      actions(
        button("Show first", promote, { class: "promote" }),
        button("Remove", () => outcome.run(remove), { class: "danger" }),
      ),
    );
    editors.set(card, editor);
    list.append(card);
    return card;
  }

  /**
   * Asks, then deletes a window with its scores. Returns whether it is gone.
   * @param {WindowSpec} spec
   */
  async function deleteSaved(spec) {
    const question = `Remove the window “${formatWindow(spec)}”?`;
    if (!(await askToConfirm(question, "It goes now, for good, with its standings.", "Remove"))) return false;
    await saved?.admin.call("DELETE", ["boards", settings.name, "windows", spec.name]).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      if (error.code !== "window_not_found") throw new Refusal(error.code, inPlainWords(error.message, labels));
    });
    saved?.onWindowRemoved(spec.name);
    return true;
  }

  for (const spec of settings.windows) append(spec, Boolean(saved));
  const about = note("A window is a span of time with its own standings. Each score counts in all of them.");
  return {
    labels,
    element: panel("Windows", about, list, outcome.element, actions(add)),
    read: () => ({ windows: all().map((editor) => editor.read()) }),
    update(draft) {
      add.hidden = list.childElementCount === MAX_WINDOWS;
      for (const editor of all()) editor.update(draft);
    },
    confirm: async ({ windows = [] }, current) =>
      !dropsPeriods(current.windows, windows) ||
      askToConfirm("Keep fewer periods?", "The older ones go for good, with their scores.", "Drop them"),
  };
}

/**
 * @param {WindowSpec[]} before
 * @param {WindowSpec[]} after
 */
function dropsPeriods(before, after) {
  return before.some((old) =>
    after.some(({ name, keep = Infinity }) => name === old.name && keep < (old.keep ?? Infinity)),
  );
}
