// A board's format and bounds. The bounds are typed in the chosen format.

/** @import { Format } from "../../client/types.js" */
/** @import { CardMaker } from "./cards.js" */
import { Refusal } from "../../../client.js";
import { columns, field, input, panel, select } from "../../ui/form.js";
import { numberInput, readNumber } from "../../ui/number-field.js";
import { numberText } from "../../ui/number-text.js";

const labels = { format: "Show scores as", bounds: "Lowest and highest allowed", prefix: "Prefix", suffix: "Suffix" };

const KINDS = {
  number: `A number: ${numberText(1250)}`,
  time: `A time: ${numberText(83.456, { format: { kind: "time" } })}`,
  par: "To par: -2, E, +3",
};

/** @type {CardMaker} */
export function formatCard({ format, bounds }) {
  const kind = select(format?.kind ?? "number", KINDS);
  const prefix = input(format?.prefix, { maxlength: "16" });
  const suffix = input(format?.suffix, { maxlength: "16" });
  const limits = { min: numberInput(bounds?.min, { format }), max: numberInput(bounds?.max, { format }) };
  const units = columns(
    field(labels.prefix, prefix, "Before the number, such as $."),
    field(labels.suffix, suffix, "After it, such as km. Start with a space to leave one."),
  );

  /** @returns {Format | undefined} */
  function readFormat() {
    if (kind.value === "time" || kind.value === "par") return { kind: kind.value };
    if (!prefix.value && !suffix.value) return undefined;
    return { kind: "number", prefix: prefix.value || undefined, suffix: suffix.value || undefined };
  }

  // The same text can be another number in another format, so the bounds are written again.
  kind.oninput = () => {
    for (const control of Object.values(limits)) {
      try {
        control.value = numberText(readNumber(control, { format }), { format: readFormat() });
      } catch (error) {
        if (!(error instanceof Refusal)) throw error; // Saving reports text that is no number.
      }
    }
  };

  return {
    labels,
    element: panel(
      "Format and bounds",
      columns(field(labels.format, kind, "A time is a number of seconds.")),
      units,
      columns(
        field("Lowest allowed", limits.min, "A lower single score is refused. Empty is no limit."),
        field("Highest allowed", limits.max, "A higher single score is refused. Empty is no limit."),
      ),
    ),
    read() {
      const [min, max] = Object.values(limits).map((control) => readNumber(control, { format: readFormat() }));
      return { format: readFormat() ?? null, bounds: min === undefined && max === undefined ? null : { min, max } };
    },
    update() {
      format = readFormat();
      units.hidden = kind.value !== "number";
    },
  };
}
