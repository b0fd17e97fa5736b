// Controls, and actions that show their own failure. Their styles are in forms.css.

import { Outage, Refusal } from "../../client.js";
import { element, setText } from "./dom.js";
import { explain } from "./explain.js";
import { formatFacts } from "./format.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

let fields = 0;

/**
 * Wraps a control with its label and hint. The hint is the control's accessible description, not part of its name.
 * @param {string} label
 * @param {Control} control
 * @param {string | HTMLElement} [hint]
 */
export function field(label, control, hint) {
  control.id = `field-${++fields}`;
  const parts = [element("label", { for: control.id }, label), control];
  const isCheckbox = control.type === "checkbox";
  const box = element(
    "div",
    { class: isCheckbox ? "field checkbox" : "field" },
    ...(isCheckbox ? parts.reverse() : parts),
  );
  if (hint) {
    control.setAttribute("aria-describedby", `${control.id}-hint`);
    box.append(element("small", { id: `${control.id}-hint` }, hint));
  }
  return box;
}

/**
 * @param {string | number | undefined} value
 * @param {Record<string, string>} [attributes]
 */
export function input(value, attributes) {
  return element("input", { autocomplete: "off", value: `${value ?? ""}`, ...attributes });
}

/**
 * @param {number | undefined} value
 * @param {number} min
 * @param {number} max
 */
export function integerInput(value, min, max) {
  return input(value, { type: "number", min: `${min}`, max: `${max}`, required: "" });
}

/** @param {boolean} checked */
export function checkbox(checked) {
  return Object.assign(element("input", { type: "checkbox" }), { checked });
}

/**
 * @param {string} value
 * @param {Record<string, string>} labels By value.
 */
export function select(value, labels) {
  const options = Object.entries(labels).map(([key, label]) => element("option", { value: key }, label));
  return Object.assign(element("select", {}, ...options), { value });
}

/**
 * @param {string} label
 * @param {() => unknown} onClick
 * @param {Record<string, string>} [attributes]
 */
export function button(label, onClick, attributes) {
  const node = element("button", { type: "button", ...attributes }, label);
  node.onclick = () => void onClick();
  return node;
}

/** @param {string} label */
export const submit = (label) => element("button", { class: "primary" }, label);

/** @param {(Node | string)[]} children */
export const actions = (...children) => element("div", { class: "actions" }, ...children);

/** @param {(Node | string)[]} children */
export const columns = (...children) => element("div", { class: "columns" }, ...children);

/** @param {(Node | string)[]} children */
export const note = (...children) => element("p", { class: "note" }, ...children);

/**
 * The text of a list's item: its name, above some facts about it.
 * @param {Node | string} name
 * @param {unknown[]} facts As for `formatFacts`.
 */
export function itemText(name, ...facts) {
  return element("span", { class: "grow" }, name, element("small", {}, formatFacts(...facts)));
}

/**
 * @param {string} title
 * @param {(Node | string)[]} children
 */
export function panel(title, ...children) {
  return element("section", { class: "panel" }, element("h2", { tabindex: "-1" }, title), ...children);
}

/** Refuses what was typed in a control. `Outcome` marks the control, and gives it the focus. */
export class FieldRefusal extends Refusal {
  /**
   * @param {HTMLElement} control
   * @param {string} message
   */
  constructor(control, message) {
    super("invalid_request", message);
    this.control = control;
  }
}

/** @param {EventTarget | null} control It may be in a part of the page that is folded away. */
function unfold(control) {
  for (let node = /** @type {Element | null} */ (control); node; node = node.parentElement) {
    if (node instanceof HTMLDetailsElement) node.open = true;
  }
}

/** Runs one action at a time, and shows its result or error. */
export class Outcome {
  #busy = false;

  element = element("p", { class: "outcome", "aria-live": "polite" });

  /**
   * @param {string} text
   * @param {"done" | "failed"} [kind]
   */
  show(text, kind = "done") {
    this.element.dataset.kind = kind;
    setText(this.element, text);
  }

  /** @param {unknown} error Rethrown unless it is a Refusal or an Outage. */
  fail(error) {
    if (!(error instanceof Refusal || error instanceof Outage)) throw error;
    this.show(explain(error), "failed");
    if (!(error instanceof FieldRefusal)) return;
    const { control } = error;
    control.ariaInvalid = "true";
    control.addEventListener("input", () => (control.ariaInvalid = null), { once: true });
    unfold(control);
    control.focus();
  }

  /**
   * Runs an action, unless one is already running.
   * @param {() => unknown} action If it gives a string, that is shown.
   */
  async run(action) {
    if (this.#busy) return;
    this.#busy = true;
    this.show("");
    try {
      const result = await action();
      if (typeof result === "string") this.show(result);
    } catch (error) {
      this.fail(error);
    } finally {
      this.#busy = false;
    }
  }
}

/**
 * @param {() => unknown} onSubmit As for `Outcome.run`.
 * @param {(Node | string)[]} children
 */
export function form(onSubmit, ...children) {
  const outcome = new Outcome();
  const node = element("form", {}, ...children, outcome.element);
  node.addEventListener("invalid", ({ target }) => unfold(target), { capture: true });
  node.onsubmit = async (event) => {
    event.preventDefault();
    if (node.ariaBusy) return;
    node.ariaBusy = "true";
    await outcome.run(onSubmit).finally(() => (node.ariaBusy = null));
    if (outcome.element.textContent) outcome.element.scrollIntoView({ block: "nearest" });
  };
  return node;
}
