// Shows a file's columns with their first values, and lets the admin say what each one is.

/** @import { Settings } from "../../../client.js" */
/** @import { Column, Description } from "./api.js" */
import { element } from "../../ui/dom.js";
import { field, select } from "../../ui/form.js";

/** How many tie-breaks a file may bring to a board that is yet to be made. */
const NEW_TIEBREAKS = 4;

/**
 * Returns the labels of what a column can be, in the order in which the server must get them. A role is a field, and
 * one column has it. Any number may have a role that ends in "+". Each tie-break is a role, such as "tiebreak 2".
 * @param {Settings | undefined} settings
 * @param {Column[]} columns
 * @returns {Record<string, string>}
 */
function rolesFor(settings, columns) {
  const guessed = (/** @type {string} */ name) => columns.filter((column) => column.field === name).length;
  const named = Array.isArray(settings?.tiebreak) ? settings.tiebreak : [];
  const expected = settings ? named.length || Number(Boolean(settings.tiebreak)) : NEW_TIEBREAKS;
  const tiebreaks = Array.from({ length: Math.max(expected, guessed("tiebreak")) }, (_, i) => [
    `tiebreak ${i + 1}`,
    named[i] ? `Tie-break: ${named[i].name}` : `Tie-break ${i + 1}`,
  ]);
  return {
    "": "Not used",
    name: "Name",
    "name+": "Rest of the name",
    score: "Score",
    "score+": "Another score",
    ...Object.fromEntries(tiebreaks),
    status: "Status, such as DNF",
    at: "Date",
    "segment+": "Segment, such as a class",
    rank: "Rank, only as a check",
    player: "Player’s id or number",
    id: "Row’s id, to count it once",
    ...((settings?.events || guessed("event")) && { event: "Event", count: "Number of events" }),
    "segments+": "List of segments",
    details: "Score’s details, as JSON",
    meta: "Player’s data, as JSON",
  };
}

/**
 * Gives a column's heading if the server could take it for no other column, and otherwise its position.
 * @param {Column} column
 * @param {Column[]} columns
 */
function referenceTo({ heading, position }, columns) {
  const letters = (/** @type {string} */ text) =>
    text
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, "");
  const isUnique = columns.filter((other) => letters(other.heading) === letters(heading)).length === 1;
  return isUnique && letters(heading) && !/^#|…$/.test(heading) ? heading : `#${position}`;
}

export class ColumnPicker {
  #settings;
  #onChange;
  /** @type {Record<string, string>} */
  #roles = {};
  /** @type {{column: Column, control: HTMLSelectElement}[]} */
  #shown = [];

  element = element("div", { class: "file-columns", role: "group", "aria-label": "Columns" });

  /**
   * @param {Settings | undefined} settings
   * @param {() => void} onChange
   */
  constructor(settings, onChange) {
    this.#settings = settings;
    this.#onChange = onChange;
  }

  /** @param {Description} [description] */
  show(description) {
    const columns = !description || description.backup ? [] : description.columns;
    const hadFocus = this.#shown.findIndex(({ control }) => control === document.activeElement);
    this.#roles = rolesFor(this.#settings, columns);
    const roles = this.#rolesIn(columns, description?.map ?? []);
    this.#shown = columns.map((column) => ({ column, control: select(roles.get(column) ?? "", this.#roles) }));
    this.element.replaceChildren(
      ...this.#shown.map(({ column, control }) => {
        control.onchange = () => this.#choose(control);
        const samples = column.samples.slice(0, 3).map((sample) => element("bdi", {}, sample));
        return field(column.heading || `Column ${column.position}`, control, element("span", {}, ...samples));
      }),
    );
    this.element.hidden = columns.length === 0;
    this.#shown[hadFocus]?.control.focus({ preventScroll: true });
  }

  /** The values of the parameter `map` that read the columns as they are shown. */
  get map() {
    const columns = this.#shown.map(({ column }) => column);
    return Object.keys(this.#roles).flatMap((role) =>
      this.#shown
        .filter(({ control }) => role && control.value === role)
        .map(({ column }) => `${/^\w+/.exec(role)}:${referenceTo(column, columns)}`),
    );
  }

  /** Says which column has yet to be chosen, if any. */
  get missing() {
    const chosen = this.#shown.map(({ control }) => control.value.replace("+", ""));
    const has = (/** @type {string[]} */ ...roles) => roles.some((role) => chosen.includes(role));
    if (!has("name", "player")) return "Choose the column that has the names.";
    if (!has("score", "event", "status")) return "Choose the column that has the scores.";
    const tiebreaks = chosen.filter((role) => role.startsWith("tiebreak"));
    const gap = tiebreaks.map((_, i) => `tiebreak ${i + 1}`).find((role) => !has(role));
    return gap && `Choose the column for “${this.#roles[gap]}” too.`;
  }

  /**
   * @param {Column[]} columns
   * @param {string[]} map It has the order of a field's columns, which need not be that of the file.
   */
  #rolesIn(columns, map) {
    const place = (/** @type {Column} */ { field: name, heading, position }) =>
      Math.max(map.indexOf(`${name}:${heading}`), map.indexOf(`${name}:#${position}`));
    const used = columns.filter((column) => column.field).sort((a, b) => place(a) - place(b));
    return new Map(
      used.map((column, i) => {
        const name = column.field ?? "";
        const nth = 1 + used.slice(0, i).filter((other) => other.field === name).length;
        if (name === "tiebreak") return [column, `tiebreak ${nth}`];
        return [column, nth === 1 && name in this.#roles ? name : `${name}+`];
      }),
    );
  }

  /** @param {HTMLSelectElement} changed */
  #choose(changed) {
    for (const { control } of this.#shown) {
      if (control !== changed && control.value === changed.value && !changed.value.endsWith("+")) control.value = "";
    }
    this.#onChange();
  }
}
