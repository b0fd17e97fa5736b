// Makes a board from a choice of what it is for. Its other settings are folded away.

/** @import { Client, Settings } from "../../client.js" */
import { Refusal } from "../../client.js";
import { boardNameInput } from "../admin/boards.js";
import { guardEdits } from "../admin/unsaved.js";
import { element } from "../ui/dom.js";
import { exactText } from "../ui/exact-json.js";
import { actions, field, FieldRefusal, form, panel, submit } from "../ui/form.js";
import { handOver } from "./import.js";
import { FileInspection } from "./import/inspection.js";
import { writeSettings } from "./settings/api.js";
import { Cards } from "./settings/cards.js";

/** @type {Settings} */
const DEFAULTS = {
  name: "",
  title: "",
  public: false,
  order: "desc",
  operator: "add",
  decimals: 0,
  round: false,
  ties: "shared",
  windows: [{ name: "all" }],
  timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  submit: "server",
  guests: false,
  votes: false,
  rate: 600,
  history: "all",
  shards: 1,
};

/** @typedef {{label: string, about: string, settings: Partial<Settings>, next?: (board: string) => string}} Preset */

/** @type {Preset} */
const POINTS = { label: "Points table", about: "Points add up, and the highest total leads.", settings: {} };

/** @type {Preset} */
const FROM_FILE = {
  label: "From a file",
  about: "Start with the results in a spreadsheet.",
  settings: {},
  next: (board) => `#/${board}/import`,
};

/** @type {Preset[]} */
const PRESETS = [
  POINTS,
  {
    label: "Race or time trial",
    about: "Each player’s best time counts, and the quickest leads.",
    settings: { order: "asc", operator: "best", decimals: 3, format: { kind: "time" } },
  },
  {
    label: "Ladder",
    about: "Players meet in matches, and each result moves their Elo ratings.",
    settings: { elo: { start: 1500, k: 32 } },
  },
  {
    label: "Sales contest",
    about: "Amounts add up, for each month and for all time.",
    settings: { decimals: 2, windows: [{ name: "monthly", title: "Monthly", every: "month" }, { name: "all" }] },
  },
  {
    label: "Quiz",
    about: "The room joins by phone. Of equal players, the quicker leads.",
    settings: { public: true, guests: true, tiebreak: "asc" },
    next: (board) => `b/${board}/host#questions`,
  },
  FROM_FILE,
];

/** @param {Client} admin */
export function newBoardForm(admin) {
  const name = boardNameInput();
  const nameField = field("Name", name, "For its link: letters, digits, - and _. It cannot change.");
  const main = element("div", { class: "stack" });
  const rest = element("div", { class: "stack" });
  let preset = POINTS;
  let cards = new Cards(DEFAULTS);
  let suggestedName = "";
  let created = false;
  const read = () => cards.read({ skipRefused: true });
  const untouched = exactText(read());
  let fromFile = FROM_FILE;
  const inspection = new FileInspection(admin, (settings) => {
    const isChosen = preset === fromFile;
    fromFile = { ...FROM_FILE, settings };
    if (isChosen) choose(fromFile);
  });

  function draw() {
    // A file only suggests who leads, so the card that says so is not folded away.
    const unfolded = preset === fromFile && preset !== FROM_FILE ? 2 : 1;
    main.replaceChildren(...cards.elements.slice(0, unfolded));
    main.querySelector(".field")?.after(nameField);
    rest.replaceChildren(...cards.elements.slice(unfolded));
    inspection.element.hidden = preset !== fromFile;
  }

  function suggestName() {
    if (name.value === suggestedName) name.value = suggestedName = nameFor(read().title);
  }

  /**
   * Applies a preset, and keeps the settings that differ from the one before, because someone chose them.
   * @param {Preset} chosen
   */
  function choose(chosen) {
    const unedited = new Cards({ ...DEFAULTS, ...preset.settings }).read();
    const edits = Object.entries(read()).filter(([key, value]) => exactText(value) !== exactText(unedited[key]));
    const kept = Object.fromEntries(edits.map(([key, value]) => [key, value ?? undefined]));
    preset = chosen;
    cards = new Cards({ ...DEFAULTS, ...chosen.settings, ...kept });
    draw();
    suggestName();
  }

  async function create() {
    const file = preset === fromFile && inspection.choices;
    if (file === undefined)
      throw new FieldRefusal(inspection.element, "Choose a file first, and answer any question about it.");
    const values = Object.entries(cards.read()).filter(([, value]) => value !== null);
    await writeSettings(admin, name.value, Object.fromEntries(values)).catch((error) => {
      if (!(error instanceof Refusal) || error.code !== "precondition_failed") throw cards.reword(error);
      throw new FieldRefusal(name, `There is a board called ${name.value} already. Choose another name.`);
    });
    created = true;
    if (file) handOver(name.value, file);
    location.assign(preset.next?.(name.value) ?? `#/${name.value}/players`);
  }

  main.oninput = ({ target }) => {
    if (target !== name) suggestName();
  };
  draw();
  const choices = PRESETS.map((one) => {
    const radio = element("input", { type: "radio", name: "preset" });
    radio.checked = one === preset;
    radio.onchange = () => choose(one === FROM_FILE ? fromFile : one);
    return element("label", {}, radio, element("b", {}, one.label), element("small", {}, one.about));
  });
  const node = form(
    create,
    panel(
      "New board",
      element("div", { class: "presets", role: "radiogroup", "aria-label": "What it is for" }, ...choices),
      inspection.element,
    ),
    main,
    element("details", {}, element("summary", {}, "More settings"), rest),
    actions(submit("Create board")),
  );
  guardEdits(node, () => !created && exactText(read()) !== untouched);
  return node;
}

/**
 * Gives "cafe-league-2026" for "Café League 2026".
 * @param {string} title
 */
function nameFor(title) {
  const plain = title
    .normalize("NFKD")
    .replace(/[\p{M}'’]/gu, "")
    .toLowerCase()
    .replaceAll("ß", "ss");
  return (plain.match(/[a-z0-9]+/g) ?? []).join("-").slice(0, 64);
}
