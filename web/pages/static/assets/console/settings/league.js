// Small groups in tiers, with promotion and demotion.

/** @import { CardMaker } from "./cards.js" */
import { askToConfirm } from "../../ui/dialog.js";
import { element } from "../../ui/dom.js";
import { checkbox, columns, field, FieldRefusal } from "../../ui/form.js";
import { formatWindow } from "../../ui/format.js";
import { readWhole, wholeInput } from "../../ui/number-field.js";
import { Choices } from "./choices.js";
import { foldedPanel } from "./parts.js";
import { kindOf } from "./window-kinds.js";

const MAX_SIZE = 100;
const MAX_TIERS = 50;

const SUGGESTED = { window: "", tiers: ["Bronze", "Silver", "Gold"], size: 30, promote: 7, demote: 5 };

/** @type {CardMaker} */
export function leagueCard({ league }, saved) {
  const given = league ?? SUGGESTED;
  const on = checkbox(Boolean(league));
  const window = new Choices(given.window);
  const tiers = element("textarea", { rows: "4" }, given.tiers.join("\n"));
  const [size, promote, demote] = [wholeInput(given.size), wholeInput(given.promote), wholeInput(given.demote)];
  const rules = element(
    "div",
    { class: "stack" },
    columns(
      field("Played in the window", window.element, "One with fixed periods. Each is final the moment it ends."),
      field("Tiers", tiers, "One a line, lowest first. New players start in the first."),
    ),
    columns(field("Players in a group", size), field("Places that go up", promote), field("Places that go down", demote)),
  );

  function readTiers() {
    const names = tiers.value.split("\n").flatMap((line) => line.trim() || []);
    if (names.length === 0 || names.length > MAX_TIERS) {
      throw new FieldRefusal(tiers, `A league has from 1 to ${MAX_TIERS} tiers.`);
    }
    return names;
  }

  function readLeague() {
    if (!window.value) {
      throw new FieldRefusal(window.element, "A league needs a window of the kind “Fixed periods”. Add one first.");
    }
    const most = readWhole(size, 2, MAX_SIZE) ?? SUGGESTED.size;
    return {
      window: window.value,
      tiers: readTiers(),
      size: most,
      promote: readWhole(promote, 0, most) ?? 0,
      demote: readWhole(demote, 0, most) ?? 0,
    };
  }

  const about = "Players compete in small groups. When a period ends, the best go up a tier and the last go down.";
  return {
    labels: { league: "League" },
    element: foldedPanel("League", league, field("Play in a league", on, about), rules),
    read({ windows }) {
      if (!on.checked) return { league: null };
      // A period's outcome seats the next, so the league's window takes no late scores.
      const final = windows.map((spec) => (spec.name === window.value ? { ...spec, grace: spec.grace ?? "0s" } : spec));
      return { league: readLeague(), windows: final };
    },
    update({ windows }) {
      rules.hidden = !on.checked;
      if (!on.checked) return;
      window.offer(windows.filter((spec) => kindOf(spec) === "every").map((spec) => [spec.name, formatWindow(spec)]));
    },
    async confirm({ league: next }, current) {
      if (!saved || next === undefined || next?.window === current.league?.window) return true;
      if (current.league) {
        return askToConfirm("End this league?", "The groups that are playing end, and nobody goes up or down.", "End it");
      }
      const spec = current.windows.find(({ name }) => name === next?.window);
      if (!spec || spec.grace) return true;
      const consequence = `The past periods of “${formatWindow(spec)}” become final for good, and take no more scores.`;
      return askToConfirm("Start a league?", consequence, "Start it");
    },
  };
}
