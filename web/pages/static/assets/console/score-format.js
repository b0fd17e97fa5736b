// Edits a board's format and bounds. The bounds are typed in the chosen format.

/** @import { Settings } from "../../client.js" */
/** @import { Format } from "../client/types.js" */
import { parseScore, scoreText } from "../admin/score-text.js";
import { columns, field, input, panel, select } from "../ui/form.js";

const KINDS = { number: "A number: 1,250", time: "A time: 1:23.456", par: "To par: -2, E, +3" };

/** @param {Settings} settings */
export function formatEditor({ format, bounds }) {
  const kind = select(format?.kind ?? "number", KINDS);
  const prefix = input(format?.prefix);
  const suffix = input(format?.suffix);
  const min = input(scoreText(bounds?.min, { format }));
  const max = input(scoreText(bounds?.max, { format }));
  const units = columns(
    field("Prefix", prefix, "Before the number, such as $."),
    field("Suffix", suffix, "After it, such as km. Start with a space to leave one."),
  );
  kind.onchange = () => (units.hidden = kind.value !== "number");
  units.hidden = kind.value !== "number";

  /** @returns {Format | undefined} */
  function readFormat() {
    if (kind.value === "time" || kind.value === "par") return { kind: kind.value };
    if (!prefix.value && !suffix.value) return undefined;
    return { kind: "number", prefix: prefix.value || undefined, suffix: suffix.value || undefined };
  }

  function readBounds() {
    const [low, high] = [min, max].map(({ value }) =>
      value.trim() ? Number(parseScore(value, readFormat())) : undefined,
    );
    return low === undefined && high === undefined ? undefined : { min: low, max: high };
  }

  return {
    element: panel(
      "Format and bounds",
      columns(field("Show scores as", kind, "A time is a number of seconds.")),
      units,
      columns(
        field("Lowest allowed", min, "A lower single score is refused. Empty is no limit."),
        field("Highest allowed", max, "A higher single score is refused. Empty is no limit."),
      ),
    ),
    /** Returns the two settings. A null removes one. */
    read: () => ({ format: readFormat() ?? null, bounds: readBounds() ?? null }),
  };
}
