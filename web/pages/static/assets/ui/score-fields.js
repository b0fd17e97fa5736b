// The fields of one score on a given board: its score, time or event, its tie-breaks, and a status such as DNF.
// Their styles are in score-fields.css.

/** @import { Settings } from "../../client.js" */
/** @import { Digits, Style } from "./score.js" */
import { element } from "./dom.js";
import { button, field, FieldRefusal, input, select } from "./form.js";
import { numberInput, readNumber } from "./number-field.js";
import { numberText } from "./number-text.js";
import { formatPoints } from "./score.js";

/**
 * @typedef {object} ScoreValues A score as the API lists it or takes it, without its player, id and date.
 * @property {number} [score]
 * @property {`${number}`} [exactScore]
 * @property {string} [event]
 * @property {number} [count]
 * @property {number | number[]} [tiebreak]
 * @property {string} [status]
 * @property {string[]} [segments]
 * @property {object} [details]
 */

const STATUSES = ["DNF", "DNS", "DQ", "Absent"];
/** The option for a status that is typed. It is too long to be a status itself. */
const OTHER_STATUS = "a status that is typed";

/**
 * A field for a phone's number pad. A button beside it stands in for the key that the pad lacks: a colon or a minus.
 * @param {string} label
 * @param {Digits | undefined} value
 * @param {Style} style
 */
function padField(label, value, style) {
  const isTime = style.format?.kind === "time";
  // It shows the decimals that the value needs, which may have been posted when the board had more.
  const control = numberInput(value, { format: style.format }, { inputmode: "decimal" });
  const type = () => {
    const { selectionStart, selectionEnd, value: text } = control;
    if (isTime) control.setRangeText(":", selectionStart ?? text.length, selectionEnd ?? text.length, "end");
    else control.value = /^[-\u2212]/.test(text) ? text.slice(1) : `-${text.replace(/^\+/, "")}`;
    control.dispatchEvent(new Event("input", { bubbles: true }));
    control.focus();
  };
  const key = button(isTime ? ":" : "±", type, { "aria-label": isTime ? "Type a colon" : "Change the sign" });
  key.onmousedown = (event) => event.preventDefault(); // The field keeps the focus, so the pad stays open.
  const example = (/** @type {number} */ seconds) => numberText(seconds, style);
  const box = field(label, control, isTime ? `Such as ${example(83.456)} or ${example(7511)}` : undefined);
  box.classList.add("pad-field");
  control.after(key);
  return { box, control, read: () => readNumber(control, style) };
}

/**
 * @param {Settings} settings
 * @param {ScoreValues} given
 */
function tiebreakFields({ tiebreak }, given) {
  const rules = typeof tiebreak === "string" ? [{ name: "Tie-break", decimals: 0 }] : (tiebreak ?? []);
  const values = [given.tiebreak].flat();
  const fields = rules.map(({ name, decimals }, i) => padField(name, values[i], { decimals }));
  function read() {
    const typed = fields.map((each) => each.read());
    if (typed.every((value) => value === undefined)) return undefined;
    return Array.isArray(tiebreak) ? typed.map((value) => value ?? 0) : typed[0];
  }
  return { boxes: fields.map(({ box }) => box), read };
}

/**
 * The fields of a status alone, to go in an element of the class `score-fields`.
 * @param {string} [given]
 */
export function statusFields(given = "") {
  const choice = select(given && !STATUSES.includes(given) ? OTHER_STATUS : given, {
    "": "None",
    ...Object.fromEntries(STATUSES.map((status) => [status, status])),
    [OTHER_STATUS]: "Other…",
  });
  const other = input(given, { maxlength: "16" });
  const otherBox = field("Other status", other);
  const update = () => void (otherBox.hidden = choice.value !== OTHER_STATUS);
  choice.addEventListener("change", update);
  update();
  function read() {
    if (otherBox.hidden) return choice.value || undefined;
    if (!other.value.trim()) throw new FieldRefusal(other, "Type the status, such as WD.");
    return other.value.trim();
  }
  return { boxes: [field("Status", choice), otherBox], read };
}

/**
 * Draws the fields of a score. `read` returns what they hold, for `exactBody`, or throws a FieldRefusal. It keeps the
 * given `segments` and `details`, because an edit replaces every field.
 * @param {Settings} settings
 * @param {ScoreValues} [given] The score to start from.
 * @param {{byPlace?: boolean}} [options] With `byPlace`, a place in a match stands in for the score, event and status.
 * @returns {{element: HTMLElement, read: () => ScoreValues, focus: () => void}}
 */
export function scoreFields(settings, given = {}, { byPlace = false } = {}) {
  const isTime = settings.format?.kind === "time";
  const events = Object.entries(settings.events ?? {});
  const score = padField(isTime ? "Time" : "Score", given.exactScore ?? given.score, settings);
  const event = select("", {
    "": `None: type the ${isTime ? "time" : "score"}`,
    ...Object.fromEntries(events.map(([name, points]) => [name, `${name} (${formatPoints(points, settings)})`])),
  });
  // A score whose event has since been removed keeps its points.
  event.value = events.some(([name]) => name === given.event) ? (given.event ?? "") : "";
  const count = padField("How many", given.count ?? 1, {});
  const tiebreaks = tiebreakFields(settings, given);
  const status = statusFields(given.status);

  function update() {
    score.box.hidden = event.value !== "";
    count.box.hidden = !score.box.hidden;
  }
  event.addEventListener("change", update);
  update();
  score.box.classList.add("wide");

  /** @returns {ScoreValues} */
  function readResult() {
    if (event.value) return { event: event.value, count: count.read(), status: status.read() };
    const result = { score: score.read(), status: status.read() };
    if (result.score !== undefined || result.status) return result;
    const choices = events.length > 0 ? "an event or a status" : "a status";
    throw new FieldRefusal(score.control, `Type the ${isTime ? "time" : "score"}, or choose ${choices}.`);
  }

  const eventBox = events.length > 0 ? field("Event", event) : "";
  if (eventBox) eventBox.classList.add("wide");
  const boxes = byPlace ? tiebreaks.boxes : [eventBox, score.box, count.box, ...tiebreaks.boxes, ...status.boxes];
  const box = element("div", { class: "score-fields" }, ...boxes);
  box.hidden = boxes.length === 0;
  return {
    element: box,
    read: () => ({
      ...(byPlace ? {} : readResult()),
      tiebreak: tiebreaks.read(),
      segments: given.segments,
      details: given.details,
    }),
    focus: () => (events.length > 0 ? event : score.control).focus(),
  };
}
