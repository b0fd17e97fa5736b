// The form for one score, or for a match.

/** @import { Settings } from "../../client.js" */
/** @import { Draft, Line } from "./outbox.js" */
/** @import { Roster } from "./roster.js" */
import { element, setText } from "../ui/dom.js";
import { button, field, FieldRefusal, form, input, note, select, submit } from "../ui/form.js";
import { displayName, formatInstant } from "../ui/format.js";
import { readWhole, wholeInput } from "../ui/number-field.js";
import { scoreFields, statusFields } from "../ui/score-fields.js";
import { nameKey } from "./names.js";
import { playerField } from "./player-field.js";

const MAX_PLAYERS = 100;

/** @typedef {{element: HTMLElement, read: () => Line[]}} LineFields */

/**
 * @param {Settings} settings
 * @param {Roster} roster
 * @param {Line[]} given
 * @returns {LineFields}
 */
function singleFields(settings, roster, [given]) {
  const score = scoreFields(settings, given?.values);
  const player = playerField(roster, "Player", given?.person, score.focus);
  return {
    element: element("div", { class: "stack" }, player.element, score.element),
    read: () => [{ person: player.read(), values: score.read() }],
  };
}

/**
 * The fields of one of a match's players.
 * @param {Settings} settings
 * @param {Roster} roster
 * @param {Partial<Line>} given
 * @param {() => void} onChoose
 */
function matchPlayer(settings, roster, given, onChoose) {
  const byPlace = Boolean(settings.elo || settings.places);
  const score = scoreFields(settings, given.values, { byPlace });
  const player = playerField(roster, "Player", given.person, () => {
    onChoose();
    if (!byPlace) score.focus();
  });
  const place = wholeInput(given.place);
  // Elo rates every player, so there a player must have a place.
  const status = settings.places ? statusFields(given.values?.status) : undefined;
  const placing = element("div", { class: "score-fields" }, field("Place", place), ...(status?.boxes ?? []));
  const box = element("fieldset", { class: "match-player" }, player.element, byPlace ? placing : "", score.element);

  /** @returns {Line} */
  function read() {
    const line = { person: player.read(), values: score.read() };
    if (!byPlace) return line;
    if (status?.read()) return { ...line, values: { ...line.values, status: status.read() } };
    const typed = readWhole(place, 1, 1_000_000);
    if (typed === undefined) throw new FieldRefusal(place, `Type the place of ${displayName(line.person)}.`);
    return { ...line, place: typed };
  }
  return { element: box, control: player.control, place, placing, read };
}

/**
 * @param {Settings} settings
 * @param {Roster} roster
 * @param {Line[]} given
 * @returns {LineFields}
 */
function matchFields(settings, roster, given) {
  /** @type {ReturnType<typeof matchPlayer>[]} */
  const players = [];
  const list = element("div", { class: "stack" });
  // For a rated game of two, a choice stands in for the places. Its values are those places.
  const winner = select(given.length === 2 ? given.map(({ place }) => place).join() : "", {
    "": "Choose…",
    "1,2": "",
    "1,1": "A draw",
    "2,1": "",
  });
  const winnerBox = field("Result", winner);
  const drawNote = note("Players who draw have the same place.");
  const more = button("Add a player to the match", () => add({ place: players.length + 1 }).control.focus());

  function update() {
    winnerBox.hidden = !settings.elo || players.length > 2;
    drawNote.hidden = !winnerBox.hidden || !(settings.elo || settings.places);
    more.hidden = players.length === MAX_PLAYERS;
    list.classList.toggle("smallest", players.length <= 2);
    for (const [i, player] of players.entries()) {
      const label = `Player ${i + 1}`;
      player.element.ariaLabel = label;
      player.placing.hidden = !winnerBox.hidden;
      const wins = winner.querySelector(`[value="${["1,2", "2,1"][i]}"]`);
      if (wins) setText(wins, `${player.control.value.trim() || label} won`);
    }
  }

  /** @param {Partial<Line>} line */
  function add(line) {
    const player = matchPlayer(settings, roster, line, update);
    const remove = () => {
      players.splice(players.indexOf(player), 1);
      player.element.remove();
      winner.value = ""; // It may have been about this player.
      update();
      more.focus();
    };
    player.element.append(button("Remove", remove, { class: "remove" }));
    players.push(player);
    list.append(player.element);
    update();
    return player;
  }

  function read() {
    const places = winnerBox.hidden || !winner.value ? [] : winner.value.split(",");
    for (const [i, { place }] of players.entries()) place.value = places[i] ?? place.value;
    const lines = players.map((player) => player.read());
    const ids = lines.map(({ person }) => (person.isNew ? nameKey(person.player) : person.player));
    for (const [i, { person }] of lines.entries()) {
      if (ids.indexOf(ids[i] ?? "") === i) continue;
      throw new FieldRefusal(players[i]?.control ?? list, `${displayName(person)} is in the match twice.`);
    }
    if (!winnerBox.hidden && !winner.value) throw new FieldRefusal(winner, "Choose the result.");
    return lines;
  }

  for (const line of given.length > 0 ? given : [{ place: 1 }, { place: 2 }]) add(line);
  list.addEventListener("input", update);
  return { element: element("div", { class: "stack" }, list, winnerBox, drawNote, more), read };
}

/** @param {number | undefined} date */
function dateFields(date) {
  const local = (/** @type {number} */ at) => new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  const control = input(date && local(date).toISOString().slice(0, 16), { type: "datetime-local" });
  const summary = element("summary");
  const chosen = () => (control.value ? new Date(control.value).getTime() : undefined);
  function update() {
    const at = chosen();
    setText(summary, at ? `Date: ${formatInstant(at)}` : "Set a date");
  }
  const clear = button("Clear", () => {
    control.value = "";
    update();
  });
  control.addEventListener("input", update);
  update();
  function read() {
    const at = chosen();
    if (control.value && !(at && at <= Date.now())) throw new FieldRefusal(control, "Choose a date in the past.");
    return at;
  }
  const fields = element("div", { class: "actions" }, field("Date and time", control), clear);
  return { element: element("details", {}, summary, fields), read };
}

/**
 * @param {Settings} settings
 * @param {Roster} roster
 * @param {Partial<Draft> & {isMatch: boolean}} given
 * @param {(draft: Draft) => void} onSave
 */
export function entryForm(settings, roster, { isMatch, lines = [], date }, onSave) {
  const fields = (isMatch ? matchFields : singleFields)(settings, roster, lines);
  const when = dateFields(date);
  const save = () => {
    const draft = { lines: fields.read(), date: when.read() };
    roster.remember(draft.lines.map(({ person }) => person));
    onSave(draft);
  };
  return form(save, fields.element, when.element, submit(isMatch ? "Save match" : "Save score"));
}
