// The named events that a score may be, and what players may post themselves.

/** @import { CardMaker } from "./cards.js" */
import { element } from "../../ui/dom.js";
import { checkbox, columns, field, FieldRefusal, select } from "../../ui/form.js";
import { parseIn, readWhole, wholeInput } from "../../ui/number-field.js";
import { numberText } from "../../ui/number-text.js";
import { foldedPanel } from "./parts.js";

const MAX_RATE = 60_000;

const labels = { events: "Events", submit: "Players may post", rate: "Writes a minute", votes: "Players may vote" };

/** @type {CardMaker} */
export function postingCard(settings) {
  const lines = Object.entries(settings.events ?? {}).map(([event, points]) => `${event} = ${numberText(points)}`);
  const events = element("textarea", { rows: "3" }, lines.join("\n"));
  const submit = select(settings.submit, { server: "Nothing", events: "Events", scores: "Any score" });
  const rate = wholeInput(settings.rate, { required: "" });
  const votes = checkbox(settings.votes);
  return {
    labels,
    element: foldedPanel(
      "Events, votes and players’ own scores",
      lines.length > 0 || settings.votes || settings.submit !== "server",
      field(labels.events, events, "Points by name, one a line, such as: win = 3"),
      columns(
        field(labels.submit, submit, "From their own browser. Your server may post anything."),
        field(labels.rate, rate, "The limit for each player."),
      ),
      field(labels.votes, votes, "A board with votes cannot keep every score."),
    ),
    read: () => ({
      events: readEvents(events),
      submit: submit.value,
      rate: readWhole(rate, 1, MAX_RATE),
      votes: votes.checked,
    }),
  };
}

/** @param {HTMLTextAreaElement} control */
function readEvents(control) {
  const lines = control.value.split("\n").filter((line) => line.trim());
  return Object.fromEntries(
    lines.map((line) => {
      const [, event, points = ""] = /^(.+)=(.+)$/.exec(line) ?? [];
      if (!event) throw new FieldRefusal(control, `Write each event as “win = 3”, not “${line}”.`);
      return [event.trim(), parseIn(control, points)];
    }),
  );
}
