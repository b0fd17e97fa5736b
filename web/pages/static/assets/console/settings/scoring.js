// How a player's scores become a rank.

/** @import { CardMaker } from "./cards.js" */
import { checkbox, columns, field, note, panel, select } from "../../ui/form.js";
import { MAX_DECIMALS } from "../../ui/format.js";
import { readWhole, wholeInput } from "../../ui/number-field.js";

const MAX_COUNT_BEST = 1_000;
const MAX_MIN_SCORES = 100_000;

const ORDERS = { desc: "The highest score", asc: "The lowest, as with lap times" };
const OPERATORS = {
  add: "Add them up",
  average: "Take their average",
  best: "Keep the best",
  latest: "Keep the latest",
};
const TIES = {
  shared: "Share a rank: 1, 2, 2, 4",
  dense: "Share, with no gap: 1, 2, 2, 3",
  first: "First there leads",
};

const labels = {
  order: "Who leads",
  operator: "A player’s scores",
  count_best: "Count only the best",
  min_scores: "Scores needed for a rank",
  average: OPERATORS.average,
  ties: "Equal players",
  decimals: "Decimals",
  round: "Round scores that have too many decimals",
};

/** @type {CardMaker} */
export function scoringCard(settings) {
  const order = select(settings.order, ORDERS);
  const operator = select(settings.operator, OPERATORS);
  const countBest = wholeInput(settings.count_best);
  const minScores = wholeInput(settings.min_scores);
  const ties = select(settings.ties, TIES);
  const decimals = wholeInput(settings.decimals, { required: "" });
  const round = checkbox(settings.round);
  const about = note();
  const countBestField = field(
    labels.count_best,
    countBest,
    "With 5, a player’s best five scores count. Empty is all.",
  );
  const combinesScores = () => ["add", "average"].includes(operator.value);
  return {
    labels,
    element: panel(
      "Scoring",
      about,
      columns(
        field(labels.order, order),
        field(labels.operator, operator),
        field(labels.ties, ties),
        field(labels.decimals, decimals, "Digits after the decimal mark."),
        countBestField,
        field(labels.min_scores, minScores, "A player with fewer is listed as unranked. Empty is one."),
      ),
      field(labels.round, round, "Otherwise they are refused."),
    ),
    read: () => ({
      order: order.value,
      operator: operator.value,
      count_best: (combinesScores() && readWhole(countBest, 1, MAX_COUNT_BEST)) || null,
      min_scores: readWhole(minScores, 1, MAX_MIN_SCORES) ?? null,
      ties: ties.value,
      decimals: readWhole(decimals, 0, MAX_DECIMALS),
      round: round.checked,
    }),
    update({ history }) {
      countBestField.hidden = !combinesScores();
      about.textContent =
        history === "all"
          ? "The board keeps every score, so it can be ranked again if you change these later."
          : "These are fixed once the board has scores, because it does not keep every score.";
    },
  };
}
