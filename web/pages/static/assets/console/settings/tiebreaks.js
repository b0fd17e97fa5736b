// The numbers that separate players whose scores are equal.

/** @import { Tiebreak } from "../../client/types.js" */
/** @import { CardMaker } from "./cards.js" */
import { element } from "../../ui/dom.js";
import { actions, button, columns, field, input, note, select } from "../../ui/form.js";
import { MAX_DECIMALS } from "../../ui/format.js";
import { readWhole, wholeInput } from "../../ui/number-field.js";
import { announceEdit, foldedPanel } from "./parts.js";

const MAX_TIEBREAKS = 4;

/** @type {CardMaker} */
export function tiebreaksCard({ tiebreak = [] }) {
  const list = element("div", { class: "stack" });
  /** @type {Map<Element, () => Tiebreak>} */
  const readers = new Map();
  const add = button("Add a tie-break", () => edited(append({ name: "", order: "desc" }).querySelector("input")));

  /** @param {HTMLElement | null} focus */
  function edited(focus) {
    announceEdit(list);
    focus?.focus();
  }

  /** @param {Tiebreak} given */
  function append(given) {
    const name = input(given.name, { maxlength: "64" });
    const order = select(given.order, { desc: "The higher leads", asc: "The lower leads" });
    const decimals = wholeInput(given.decimals);
    const raise = () => {
      row.previousElementSibling?.before(row);
      edited(name);
    };
    const remove = () => {
      row.remove();
      edited(add);
    };
    const row = element(
      "div",
      { class: "stack item", role: "group", "aria-label": "Tie-break" },
      columns(
        field("Called", name, "Such as Goal difference."),
        field("Of two values", order),
        field("Its decimals", decimals, "Empty is none."),
      ),
      actions(button("Move up", raise, { class: "promote" }), button("Remove", remove, { class: "danger" })),
    );
    readers.set(row, () => ({
      name: name.value.trim(),
      order: order.value === "asc" ? "asc" : "desc",
      decimals: readWhole(decimals, 0, MAX_DECIMALS) || undefined,
    }));
    list.append(row);
    return row;
  }

  function read() {
    const all = [...list.children].flatMap((row) => readers.get(row)?.() ?? []);
    const [first] = all;
    // A single whole number needs no name. The setting is then just its order, and a score carries no list.
    const isPlain = all.length === 1 && !first?.name && !first?.decimals;
    if (!first || isPlain) return { tiebreak: first?.order ?? null };
    return { tiebreak: all.map((one, i) => ({ ...one, name: one.name || `Tie-break ${i + 1}` })) };
  }

  (typeof tiebreak === "string" ? [{ name: "", order: tiebreak }] : tiebreak).forEach(append);
  const about = note("Numbers that come with each score, and separate equal players. The first that differs decides.");
  return {
    labels: { tiebreak: "Tie-breaks" },
    element: foldedPanel("Tie-breaks", tiebreak.length, about, list, actions(add)),
    read,
    update: () => (add.hidden = list.childElementCount === MAX_TIEBREAKS),
  };
}
