// Edits one window. Its name and title follow its rule until someone types their own.

/** @import { Settings, WindowSpec } from "../../client/types.js" */
import { element, setText } from "../../ui/dom.js";
import { columns, field, input, note, select } from "../../ui/form.js";
import { formatWindow } from "../../ui/format.js";
import { numberInput, numbersInput, readNumber, readNumbers, readWhole } from "../../ui/number-field.js";
import { suggestions } from "./parts.js";
import { PrizeList } from "./prizes.js";
import { CALENDAR, ENDING_KINDS, FIELDS, kindOf, KINDS, suggestNames } from "./window-kinds.js";

/** The most periods that a window may keep. */
const MAX_PERIODS = 10_000;

export class WindowEditor {
  #spec;
  #others;
  #kind;
  #name;
  #title;
  #about = note();
  #rules = columns();
  /** @type {Map<string, HTMLInputElement>} */
  #controls = new Map();
  #suggested;
  #prizes;

  /**
   * @param {WindowSpec} spec With an empty name, it is given one.
   * @param {boolean} saved A saved window cannot be renamed, because the server stores its scores by name.
   * @param {() => WindowEditor[]} all The board's windows, which may include this one.
   */
  constructor(spec, saved, all) {
    const kinds = Object.fromEntries(Object.entries(KINDS).map(([key, { label }]) => [key, label]));
    this.#spec = spec;
    this.#others = () => all().filter((editor) => editor !== this);
    this.#kind = select(kindOf(spec), kinds);
    this.#name = input(spec.name, { required: "", maxlength: "64", pattern: "[A-Za-z0-9_\\-]+" });
    this.#name.readOnly = saved;
    this.#title = input(spec.title, { maxlength: "200" });
    this.#prizes = new PrizeList(spec.prizes);
    this.element = element(
      "div",
      { class: "stack item window", role: "group", "aria-label": "Window" },
      columns(field("Kind", this.#kind)),
      this.#about,
      this.#rules,
      columns(
        field("Shown as", this.#title, "Its title for viewers. Empty shows its name."),
        field("Window’s name", this.#name, "For links: letters, digits, - and _."),
      ),
      this.#prizes.element,
    );
    this.#draw(spec);
    this.#suggested = this.#suggest();
    if (!spec.name) ({ name: this.#name.value, title: this.#title.value } = this.#suggested);

    this.#rules.oninput = () => this.#followRule();
    this.#kind.oninput = () => {
      const sum = this.#others().find((editor) => editor.#kind.value === "every")?.name;
      const every = this.#controls.get("every")?.value;
      this.#draw({ ...KINDS[this.#kind.value]?.defaults, sum, ...(every && { every }) });
      this.#followRule();
    };
  }

  get name() {
    return this.#name.value.trim();
  }

  /** @returns {WindowSpec} It keeps the fields that other cards edit. */
  read() {
    const others = Object.entries(this.#spec).filter(([key]) => !Object.hasOwn(FIELDS, key));
    const rule = [...this.#controls].map(([key, control]) => [key, valueOf(key, control)]);
    return {
      ...Object.fromEntries([...others, ...rule]),
      name: this.name,
      title: this.#title.value.trim() || undefined,
      prizes: this.#prizes.element.hidden ? undefined : this.#prizes.read(),
    };
  }

  /** @param {Settings} draft */
  update({ league }) {
    this.#prizes.update(league?.window === this.name ? league.tiers : []);
  }

  /** @param {Record<string, any>} values */
  #draw(values) {
    const { about = "", fields = [] } = KINDS[this.#kind.value] ?? {};
    setText(this.#about, about);
    this.#controls = new Map(fields.map((key) => [key, controlFor(key, values[key])]));
    const every = this.#controls.get("every");
    this.#rules.replaceChildren(
      ...[...this.#controls].map(([key, control]) => field(FIELDS[key]?.label ?? key, control, FIELDS[key]?.hint)),
      every ? suggestions(every, [...CALENDAR.keys()]) : "",
    );
    this.#rules.hidden = fields.length === 0;
    this.#prizes.element.hidden = !ENDING_KINDS.includes(this.#kind.value);
  }

  /** Returns the title that suits the rule, and a name that no other window has. */
  #suggest() {
    const { name, title } = suggestNames(this.#kind.value, (key) => this.#controls.get(key)?.value.trim() ?? "");
    const taken = this.#others().map((editor) => editor.name);
    let free = name;
    for (let n = 2; taken.includes(free); n++) free = `${name}-${n}`;
    return { name: free, title };
  }

  #followRule() {
    const [before, now] = [this.#suggested, this.#suggest()];
    if (formatWindow({ name: this.name, title: this.#title.value }) === before.title) this.#title.value = now.title;
    if (!this.#name.readOnly && this.name === before.name) this.#name.value = now.name;
    this.#suggested = now;
  }
}

/**
 * @param {string} key
 * @param {any} value
 */
function controlFor(key, value) {
  const { type, required = false } = FIELDS[key] ?? {};
  const control = type === "list" ? numbersInput(value) : type ? numberInput(value) : input(value);
  return Object.assign(control, { required });
}

/**
 * @param {string} key
 * @param {HTMLInputElement} control
 */
function valueOf(key, control) {
  const type = FIELDS[key]?.type;
  if (type === "list") return readNumbers(control);
  if (type === "whole") return readWhole(control, 1, MAX_PERIODS);
  return type === "number" ? readNumber(control) : control.value.trim() || undefined;
}
