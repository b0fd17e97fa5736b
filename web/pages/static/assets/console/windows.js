// Edits a board's windows, with each kind explained in plain words.

/** @import { WindowSpec } from "../client/types.js" */
import { element, setText } from "../ui/dom.js";
import { actions, button, columns, field, input, note, Outcome, select } from "../ui/form.js";

const MAX_WINDOWS = 8;
const SHARE = { type: "number", min: "0", max: "1", step: "any", required: "" };
const COUNT = { type: "number", min: "1" };
const REQUIRED = { required: "" };

/** @type {Record<string, [label: string, hint: string, attributes?: Record<string, string>]>} */
const FIELDS = {
  every: ["Starts again every", "hour, day, week, month, quarter, year, a length such as 15m, or a cron line.", REQUIRED],
  carry: ["Share carried over", "With 0.3, a player starts with 30% of their last score.", SHARE],
  grace: ["Final after", "How long a period takes late scores, such as 1h or 0s. Empty is for ever."],
  keep: ["Periods to keep", "Older ones are dropped for good. Empty keeps all.", COUNT],
  last: ["Covers the last", "A length such as 15m, 24h or 30d.", REQUIRED],
  step: ["Moves on every", "Empty picks a step to suit."],
  decay: ["Share that is left", "With 0.9, a score loses a tenth of its worth…", SHARE],
  per: ["After each", "…in this length of time, such as 24h.", REQUIRED],
  sum: ["Window to add up", "The name of one that has fixed periods.", REQUIRED],
  periods: ["Closed periods", "How many of its last ones.", COUNT],
  weights: ["Or their weights", "Oldest first, such as 1 2 1.", { pattern: " *(-?[0-9]+([.][0-9]+)? *)*" }],
};

/** @type {Record<string, {label: string, about: string, defaults: WindowSpec, fields: string[]}>} */
const KINDS = {
  all: {
    label: "All time",
    about: "A hall of fame. Scores count for ever, so in time the top stops moving.",
    defaults: { name: "all" },
    fields: [],
  },
  every: {
    label: "Fixed periods",
    about:
      "A contest with an end and a winner. Everyone starts each period from nothing, and past periods can still be read.",
    defaults: { name: "daily", every: "day" },
    fields: ["every", "grace", "keep"],
  },
  carry: {
    label: "Periods with a head start",
    about: "A daily chart that is not empty each morning. Each period opens with a share of the one before.",
    defaults: { name: "chart", every: "day", carry: 0.3 },
    fields: ["every", "carry", "grace", "keep"],
  },
  last: {
    label: "Sliding",
    about: "Exactly what happened lately. A score counts in full until it is too old, then not at all.",
    defaults: { name: "recent", last: "24h" },
    fields: ["last", "step"],
  },
  decay: {
    label: "Decaying",
    about: "What is trending. Each score fades smoothly with age, so new ones count most.",
    defaults: { name: "trend", decay: 0.9, per: "24h" },
    fields: ["decay", "per"],
  },
  sum: {
    label: "Sum of past periods",
    about: "A chart that holds still all day. It adds up another window’s last closed periods.",
    defaults: { name: "week", sum: "daily", periods: 7 },
    fields: ["sum", "periods", "weights"],
  },
};

/** @type {WeakMap<Element, () => WindowSpec>} */
const readers = new WeakMap();

/**
 * @param {WindowSpec[]} windows
 * @param {(name: string) => Promise<boolean>} [removeSaved] Deletes a saved window, and returns whether it did.
 */
export function windowsEditor(windows, removeSaved) {
  const list = element("div", { class: "stack windows" });
  const outcome = new Outcome();
  const add = button("Add a window", () => append(KINDS.every?.defaults, false).querySelector("select")?.focus());

  /**
   * @param {WindowSpec | undefined} spec
   * @param {boolean} saved
   */
  function append(spec = { name: "" }, saved) {
    const remove = async () => {
      if (saved && !(await removeSaved?.(spec.name))) return;
      card.remove();
      add.hidden = false;
      add.focus();
    };
    const promote = () => {
      list.prepend(card);
      card.querySelector("select")?.focus();
    };
    const card = windowCard(spec, saved);
    const first = button("Show first", promote, { class: "promote" });
    card.append(
      actions(
        first,
        button("Remove", () => outcome.run(remove), { class: "danger" }),
      ),
    );
    list.append(card);
    add.hidden = list.childElementCount === MAX_WINDOWS;
    return card;
  }

  for (const spec of windows) append(spec, Boolean(removeSaved));
  return {
    elements: [list, outcome.element, actions(add)],
    read: () => [...list.children].map((card) => readers.get(card)?.()),
  };
}

/**
 * @param {WindowSpec} spec
 * @param {boolean} saved A saved window cannot be renamed, because the server stores its scores by name.
 */
function windowCard(spec, saved) {
  const labels = Object.fromEntries(Object.entries(KINDS).map(([key, { label }]) => [key, label]));
  const kind = select(["carry", "every", "last", "decay", "sum"].find((key) => key in spec) ?? "all", labels);
  const name = input(spec.name, { required: "", maxlength: "64" });
  const title = input(spec.title, { maxlength: "200" });
  const about = note();
  const rules = columns();
  /** @type {[string, HTMLInputElement][]} */
  let controls = [];
  let suggested = spec.name;

  /** @param {Record<string, unknown>} values */
  function draw(values) {
    const { about: text = "", fields = [] } = KINDS[kind.value] ?? {};
    setText(about, text);
    controls = fields.map((key) => [key, input([values[key] ?? []].flat().join(" "), FIELDS[key]?.[2])]);
    rules.replaceChildren(
      ...controls.map(([key, control]) => field(FIELDS[key]?.[0] ?? key, control, FIELDS[key]?.[1])),
    );
    rules.hidden = fields.length === 0;
  }

  kind.onchange = () => {
    const { defaults = spec } = KINDS[kind.value] ?? {};
    if (!saved && name.value === suggested) name.value = suggested = defaults.name;
    draw(defaults);
  };
  name.readOnly = saved;
  draw(spec);
  const card = element("div", { class: "stack window", role: "group", "aria-label": "Window" });
  const shownAs = field("Shown as", title, "Its title for viewers. Empty shows its name.");
  card.append(columns(field("Kind", kind), field("Window’s name", name), shownAs), about, rules);
  readers.set(card, () => {
    const given = controls.filter(([, control]) => control.value.trim());
    return {
      name: name.value.trim(),
      title: title.value.trim() || undefined,
      ...Object.fromEntries(given.map(([key, control]) => [key, valueOf(key, control)])),
    };
  });
  return card;
}

/**
 * @param {string} key
 * @param {HTMLInputElement} control
 */
function valueOf(key, control) {
  if (key === "weights") return control.value.trim().split(/ +/).map(Number);
  return control.type === "number" ? control.valueAsNumber : control.value.trim();
}
