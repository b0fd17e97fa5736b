// How many places have their changes sent to the feed and to webhooks.

/** @import { CardMaker } from "./cards.js" */
import { columns, field } from "../../ui/form.js";
import { readWhole, wholeInput } from "../../ui/number-field.js";
import { foldedPanel } from "./parts.js";

const MAX_ANNOUNCED = 100;

const labels = { announce: "Places to announce" };

/** @type {CardMaker} */
export function announceCard({ announce }) {
  const places = wholeInput(announce || undefined);
  const hint = "With 10, webhooks hear of each change in the top ten of the first window, or of each league group.";
  return {
    labels,
    element: foldedPanel("Changes of rank", announce, columns(field(labels.announce, places, `${hint} Empty is none.`))),
    read: () => ({ announce: readWhole(places, 0, MAX_ANNOUNCED) || null }),
  };
}
