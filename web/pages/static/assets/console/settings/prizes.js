// Edits the prizes of one window.

/** @import { Prize } from "../../contest/types.js" */
import { element } from "../../ui/dom.js";
import { actions, button, columns, field, FieldRefusal, input, note, select } from "../../ui/form.js";
import { numberInput, readNumber, readWhole, wholeInput } from "../../ui/number-field.js";
import { Choices } from "./choices.js";
import { announceEdit } from "./parts.js";

const MAX_PRIZES = 50;
const MAX_RANK = 2 ** 31 - 1;

export class PrizeList {
  #list = element("div", { class: "stack" });
  /** @type {Map<Element, ReturnType<typeof prizeEditor>>} */
  #editors = new Map();
  #add = button("Add a prize", () => this.#edited(this.#append(this.#suggest()).querySelector("input")));

  element = element(
    "details",
    {},
    element("summary", {}, "Prizes"),
    element(
      "div",
      { class: "stack" },
      note("A player wins the first that fits. They are given after “Final after”, or when you say so under Results."),
      this.#list,
      actions(this.#add),
    ),
  );

  /** @param {Prize[]} prizes */
  constructor(prizes = []) {
    for (const prize of prizes) this.#append(prize);
    this.element.open = prizes.length > 0;
  }

  /** @returns {Prize[] | undefined} */
  read() {
    const prizes = this.#all().map(({ read }) => read());
    return prizes.length > 0 ? prizes : undefined;
  }

  /** @param {string[]} tiers Those of the window's league, if it has one. */
  update(tiers) {
    for (const editor of this.#all()) editor.update(tiers);
    this.#add.hidden = this.#list.childElementCount === MAX_PRIZES;
  }

  #all() {
    return [...this.#list.children].flatMap((row) => this.#editors.get(row) ?? []);
  }

  /** @returns {Prize} One for the place after the last prize's. */
  #suggest() {
    const place = (this.#all().at(-1)?.lastPlace() ?? 0) + 1;
    return { name: "", ranks: [place, place] };
  }

  /** @param {HTMLElement | null} focus */
  #edited(focus) {
    announceEdit(this.#list);
    focus?.focus();
  }

  /** @param {Prize} prize */
  #append(prize) {
    const editor = prizeEditor(prize);
    const raise = () => {
      row.previousElementSibling?.before(row);
      this.#edited(row.querySelector("input"));
    };
    const remove = () => {
      row.remove();
      this.#edited(this.#add);
    };
    const row = element(
      "div",
      { class: "stack item", role: "group", "aria-label": "Prize" },
      editor.element,
      actions(button("Move up", raise, { class: "promote" }), button("Remove prize", remove, { class: "danger" })),
    );
    this.#editors.set(row, editor);
    this.#list.append(row);
    return row;
  }
}

/** @param {Prize} prize */
function prizeEditor({ name: given, ranks, top_percent, tier: givenTier = "" }) {
  const name = input(given, { maxlength: "100" });
  const kind = select(ranks ? "ranks" : "percent", { ranks: "Certain places", percent: "A share of the players" });
  const [first, last] = [wholeInput(ranks?.[0] ?? 1), wholeInput(ranks?.[1])];
  const percent = numberInput(top_percent ?? 10);
  const tier = new Choices(givenTier);
  const rankFields = [field("From place", first), field("To place", last, "Players who tie share a prize.")];
  const percentField = field("Top percent", percent, "With 10, the best tenth win.");
  const tierField = field("Only in the tier", tier.element);

  /** @returns {[number, number]} */
  function readRanks() {
    const from = readWhole(first, 1, MAX_RANK) ?? 1;
    const to = readWhole(last, 1, MAX_RANK) ?? from;
    if (to < from) throw new FieldRefusal(last, "“To place” cannot be before “From place”.");
    return [from, to];
  }

  function readPercent() {
    const share = readNumber(percent);
    if (share && share > 0 && share <= 100) return share;
    throw new FieldRefusal(percent, "“Top percent” takes a number above 0, up to 100.");
  }

  return {
    element: columns(field("Prize’s name", name), field("Goes to", kind), ...rankFields, percentField, tierField),
    lastPlace: () => (kind.value === "ranks" && Number(last.value || first.value)) || 0,
    /** @returns {Prize} */
    read() {
      if (!name.value.trim()) throw new FieldRefusal(name, "Give each prize a name, such as Gold medal.");
      const winners = kind.value === "ranks" ? { ranks: readRanks() } : { top_percent: readPercent() };
      return { name: name.value.trim(), ...winners, tier: tier.value || undefined };
    },
    /** @param {string[]} tiers */
    update(tiers) {
      tier.offer([["", "Any tier"], ...tiers.map((one) => /** @type {[string, string]} */ ([one, one]))]);
      tierField.hidden = tier.element.length === 1;
      percentField.hidden = kind.value === "ranks";
      for (const rankField of rankFields) rankField.hidden = !percentField.hidden;
    },
  };
}
