// What a place in a match is worth.

/** @import { CardMaker } from "./cards.js" */
import { columns, field, FieldRefusal, select } from "../../ui/form.js";
import { numberInput, numbersInput, readNumber, readNumbers } from "../../ui/number-field.js";
import { foldedPanel } from "./parts.js";

const labels = { places: "Points for each place", elo: "Elo rating" };

const KINDS = {
  "": "Nothing: players bring their own scores",
  places: "Points, as in a race series",
  elo: "A change of Elo rating",
};

/** @type {CardMaker} */
export function matchesCard({ places, elo }) {
  const kind = select(elo ? "elo" : places ? "places" : "", KINDS);
  const points = numbersInput(places);
  const start = numberInput(elo?.start ?? 1500);
  const k = numberInput(elo?.k ?? 32);
  const pointsField = field(labels.places, points, "From first place down, such as 25; 18; 15. Later places get 0.");
  const eloFields = columns(
    field("Starting rating", start, "That of a new player."),
    field("Most that one match moves a rating", k, "Known as K. A higher one follows form sooner."),
  );

  function readPlaces() {
    const listed = readNumbers(points);
    if (!listed) throw new FieldRefusal(points, "Give the points for first place, at least.");
    return listed;
  }

  return {
    labels,
    element: foldedPanel("Matches", elo ?? places, field("A place in a match is worth", kind), pointsField, eloFields),
    read: () => ({
      places: kind.value === "places" ? readPlaces() : null,
      elo: kind.value === "elo" ? { start: readNumber(start), k: readNumber(k) } : null,
    }),
    update() {
      pointsField.hidden = kind.value !== "places";
      eloFields.hidden = kind.value !== "elo";
    },
  };
}
