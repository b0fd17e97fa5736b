// A field in which to find a player by name, or to add one.

/** @import { Person, Roster } from "./roster.js" */
import { element, setText } from "../ui/dom.js";
import { button, field, FieldRefusal, input } from "../ui/form.js";
import { displayName, formatFacts } from "../ui/format.js";
import { nameKey, tidyName } from "./names.js";

const MAX_CHOICES = 6;
const SEARCH_DELAY_MS = 150;

/**
 * @param {Roster} roster
 * @param {string} label
 * @param {Person | undefined} chosen
 * @param {() => void} onChoose
 */
export function playerField(roster, label, chosen, onChoose) {
  const attributes = { maxlength: "100", autocapitalize: "words", autocorrect: "off", spellcheck: "false" };
  const control = input(chosen && displayName(chosen), { ...attributes, placeholder: "Find or add a name" });
  const hint = element("span", { "aria-live": "polite" });
  const choices = element("div", { class: "player-choices", role: "group", "aria-label": "Players found" });
  const box = element("div", { class: "player-field" }, field(label, control, hint), choices);
  let drawn = "";
  let searchTimer = 0;

  /** @param {Person} person */
  function choose(person) {
    chosen = person;
    control.value = displayName(person);
    control.ariaInvalid = null;
    draw();
    onChoose();
  }

  /**
   * @param {Person} person
   * @param {Person[]} listed
   */
  function choice(person, listed) {
    const name = displayName(person);
    const hasNamesake = listed.some((other) => other !== person && nameKey(displayName(other)) === nameKey(name));
    return button(formatFacts(name, hasNamesake && person.player, person.hidden && "hidden"), () => choose(person));
  }

  function draw() {
    const name = tidyName(control.value);
    const isOpen = name !== "" && !chosen;
    const { same = [], alike = [], starting = [] } = isOpen ? roster.match(name) : {};
    const found = [...same, ...alike, ...starting];
    const listed = found.slice(0, Math.max(MAX_CHOICES, same.length));
    const mayAdd = isOpen && same.length === 0;
    const similar = mayAdd ? alike[0] : undefined;

    hint.className = similar ? "warning" : "";
    if (similar) setText(hint, `There is already a player called ${displayName(similar)}. Is it the same person?`);
    else if (found.length > listed.length) setText(hint, "More players fit. Type more of the name.");
    else setText(hint, chosen?.isNew ? "A new player" : "");

    // A search that finds nobody else must not replace a button that is being pressed.
    const content = JSON.stringify([isOpen && name, listed]);
    if (content === drawn) return;
    drawn = content;
    const add = button(`Add “${name}” as ${similar ? "another" : "a new"} player`, () =>
      choose({ player: name, name, isNew: true }),
    );
    add.className = "add";
    choices.replaceChildren(...listed.map((person) => choice(person, listed)), ...(mayAdd ? [add] : []));
  }

  /** Returns the player who was chosen, or the only one with exactly the typed name. */
  function current() {
    if (chosen || !control.value.trim()) return chosen;
    const { same } = roster.match(control.value);
    return same.length === 1 ? same[0] : undefined;
  }

  control.addEventListener("input", () => {
    chosen = undefined;
    draw();
    clearTimeout(searchTimer);
    const name = tidyName(control.value);
    if (name) searchTimer = setTimeout(() => roster.search(name), SEARCH_DELAY_MS);
  });
  control.addEventListener("keydown", (event) => {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "ArrowDown")) return;
    event.preventDefault();
    const typed = event.key === "Enter" && current();
    if (typed) choose(typed);
    else choices.querySelector("button")?.focus();
  });
  roster.addEventListener("change", function redraw() {
    if (box.isConnected) draw();
    else roster.removeEventListener("change", redraw);
  });
  draw();

  function read() {
    const typed = current();
    if (typed) return typed;
    throw new FieldRefusal(control, "Type a name, then choose the player or add them.");
  }
  return { element: box, control, read };
}
