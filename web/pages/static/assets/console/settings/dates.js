// When a board takes scores, and where its days begin.

/** @import { CardMaker } from "./cards.js" */
import { columns, field, input } from "../../ui/form.js";
import { foldedPanel, suggestions } from "./parts.js";

const labels = { timezone: "Time zone", opens_at: "Opens", closes_at: "Closes" };

/** @type {CardMaker} */
export function datesCard({ timezone, opens_at, closes_at }) {
  const zone = input(timezone, { required: "" });
  const opens = input(localTime(opens_at), { type: "datetime-local" });
  const closes = input(localTime(closes_at), { type: "datetime-local" });
  const instantIn = (/** @type {HTMLInputElement} */ { value }) => (value ? new Date(value).toJSON() : null);
  return {
    labels,
    element: foldedPanel(
      "Dates and time zone",
      opens_at ?? closes_at,
      columns(
        field(labels.opens_at, opens, "By this device’s clock. Empty is always."),
        field(labels.closes_at, closes, "By this device’s clock. Empty is never."),
        field(labels.timezone, zone, "Where days begin, such as Europe/Paris."),
      ),
      suggestions(zone, Intl.supportedValuesOf("timeZone")),
    ),
    read: () => ({ timezone: zone.value.trim(), opens_at: instantIn(opens), closes_at: instantIn(closes) }),
  };
}

/**
 * Formats an instant in this device's time zone, such as "2026-03-08T10:00".
 * @param {string | undefined} instant
 */
function localTime(instant) {
  if (!instant) return "";
  const at = new Date(instant);
  return new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
