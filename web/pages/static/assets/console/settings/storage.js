// What a board keeps, and on how many shards.

/** @import { CardMaker } from "./cards.js" */
import { askToConfirm } from "../../ui/dialog.js";
import { checkbox, columns, field } from "../../ui/form.js";
import { readWhole, wholeInput } from "../../ui/number-field.js";
import { foldedPanel } from "./parts.js";

const DEFAULT_RECENT = 20;
const MAX_RECENT = 100;
const MAX_SHARDS = 64;

const labels = { history: "Keep every score", shards: "Shards" };

/** @type {CardMaker} */
export function storageCard(settings, saved) {
  const keepAll = checkbox(settings.history === "all");
  const recent = wholeInput(settings.history === "all" ? DEFAULT_RECENT : settings.history, { required: "" });
  const shards = wholeInput(settings.shards, { required: "" });
  const recentField = field(
    "Recent scores to keep",
    recent,
    "For each player, to settle disputes. 0 saves the memory.",
  );
  const uses = "Lets you edit or strike a score, take averages, and change the rules later.";
  let hadVotes = settings.votes;
  return {
    labels,
    element: foldedPanel(
      "Kept scores and shards",
      false,
      field(labels.history, keepAll, `${uses} It can be turned on only while the board has no scores.`),
      columns(recentField, field(labels.shards, shards, "More than 1 only if the board outgrows one Redis.")),
    ),
    read: () => ({
      history: keepAll.checked ? "all" : readWhole(recent, 0, MAX_RECENT),
      shards: readWhole(shards, 1, MAX_SHARDS),
    }),
    update({ votes }) {
      // A new board has no scores to lose, so it follows the choice of votes without asking.
      if (!saved && votes !== hadVotes) keepAll.checked = !votes;
      hadVotes = votes;
      recentField.hidden = recent.disabled = keepAll.checked;
    },
    async confirm({ history = "all" }, current) {
      const consequence = "Older scores can never be edited or struck again, and the rules can no longer change.";
      return (
        current.history !== "all" || history === "all" || askToConfirm("Stop keeping every score?", consequence, "Stop")
      );
    },
  };
}
