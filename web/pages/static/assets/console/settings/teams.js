// How teams are ranked.

/** @import { CardMaker } from "./cards.js" */
import { columns, field, note, select } from "../../ui/form.js";
import { readWhole, wholeInput } from "../../ui/number-field.js";
import { foldedPanel } from "./parts.js";

const MAX_BEST = 100;

const KINDS = { "": "Nothing: this board has no teams", sum: "Its members’ total", average: "Its members’ average" };

/** @type {CardMaker} */
export function teamsCard({ teams }) {
  const operator = select(teams?.operator ?? "", KINDS);
  const best = wholeInput(teams?.best);
  const bestField = field("Members who count", best, "With 5, only the best five do. Empty counts all.");
  const about = note("Put a player in a team with Manage, under Players. Their scores from then on count for it.");
  return {
    labels: { teams: "Teams" },
    element: foldedPanel("Teams", teams, columns(field("A team’s score is", operator), bestField), about),
    read: () => ({ teams: operator.value ? { operator: operator.value, best: readWhole(best, 1, MAX_BEST) } : null }),
    update: () => (bestField.hidden = about.hidden = !operator.value),
  };
}
