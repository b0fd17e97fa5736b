// Makes a board, or changes its settings.

/** @import { Client, Settings } from "../../client.js" */
/** @import { Control } from "../ui/form.js" */
import { Refusal } from "../../client.js";
import { boardNameInput, findBoard } from "../admin/boards.js";
import { askToConfirm } from "../ui/dialog.js";
import { element } from "../ui/dom.js";
import {
  actions,
  checkbox,
  columns,
  field,
  form,
  input,
  integerInput,
  note,
  panel,
  select,
  submit,
} from "../ui/form.js";
import { formatEditor } from "./score-format.js";
import { windowsEditor } from "./windows.js";

/** @type {Settings} */
const NEW_BOARD = {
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
  history: 20,
  shards: 1,
};

/** @param {Settings} s */
function controlsOf(s) {
  const events = Object.entries(s.events ?? {}).map(([event, points]) => `${event} = ${points}`);
  return {
    title: input(s.title, { maxlength: "200" }),
    public: checkbox(s.public),
    order: select(s.order, { desc: "The highest score", asc: "The lowest, as with lap times" }),
    operator: select(s.operator, { add: "Add them up", best: "Keep the best", latest: "Keep the latest" }),
    decimals: integerInput(s.decimals, 0, 6),
    ties: select(s.ties, {
      shared: "Share a rank: 1, 2, 2, 4",
      dense: "Share, with no gap: 1, 2, 2, 3",
      first: "First there leads",
    }),
    timezone: input(s.timezone, { required: "" }),
    guests: checkbox(s.guests),
    votes: checkbox(s.votes),
    round: checkbox(s.round),
    tiebreak: select(s.tiebreak ?? "", { "": "None", asc: "The lower leads", desc: "The higher leads" }),
    submit: select(s.submit, { server: "Nothing", events: "Events", scores: "Any score" }),
    events: element("textarea", { rows: "3" }, events.join("\n")),
    opens_at: input(localTime(s.opens_at), { type: "datetime-local" }),
    closes_at: input(localTime(s.closes_at), { type: "datetime-local" }),
    rate: integerInput(s.rate, 1, 60_000),
    history: integerInput(s.history, 0, 100),
    shards: integerInput(s.shards, 1, 64),
  };
}

/** @param {ReturnType<typeof controlsOf>} c */
function moreSettings(c) {
  return element(
    "details",
    { class: "panel" },
    element("summary", {}, "More settings"),
    element(
      "div",
      { class: "stack" },
      field("Anyone may join with a name", c.guests, "For quizzes, and games with no accounts."),
      field("Players may vote", c.votes),
      field("Round scores that have too many decimals", c.round, "Otherwise they are refused."),
      columns(
        field("Tie-break", c.tiebreak, "A second number, such as a time, for equal scores."),
        field("Players may post", c.submit, "From their own browser. Your server may post anything."),
        field("Opens", c.opens_at, "By this device’s clock. Empty is always."),
        field("Closes", c.closes_at, "By this device’s clock. Empty is never."),
        field("Writes a minute", c.rate, "The limit for each player’s token."),
        field("Scores in a history", c.history, "Kept for each player, to settle disputes. 0 saves the memory."),
        field("Shards", c.shards, "More than 1 only if the board outgrows one Redis."),
      ),
      field("Events", c.events, "Points by name, one a line, such as: win = 3"),
    ),
  );
}

/**
 * @param {Client} admin
 * @param {Settings | undefined} saved If undefined, the form creates a board.
 * @param {(settings: Settings) => void} onSave
 */
export function settingsForm(admin, saved, onSave) {
  const c = controlsOf(saved ?? NEW_BOARD);
  const name = boardNameInput();
  const format = formatEditor(saved ?? NEW_BOARD);
  const windows = windowsEditor(
    (saved ?? NEW_BOARD).windows,
    saved && ((window) => removeWindow(admin, saved, window)),
  );
  const read = () => [
    ...Object.entries(c).map(([key, control]) => [key, valueOf(key, control)]),
    ...Object.entries(format.read()),
    ["windows", windows.read()],
  ];
  // Send only the edited settings, so that someone else's concurrent changes to the others are kept.
  let before = saved ? read().map((pair) => JSON.stringify(pair)) : [];

  async function save() {
    const now = read();
    const body = Object.fromEntries(now.filter((pair) => !before.includes(JSON.stringify(pair))));
    if (!saved && (await findBoard(admin, name.value))) {
      throw new Refusal("invalid_request", `There is a board called ${name.value} already. Choose another name.`);
    }
    const drops = saved && body.windows && dropsPeriods((await admin.settings(saved.name)).windows, body.windows);
    if (
      drops &&
      !(await askToConfirm("Keep fewer periods?", "The older ones go for good, with their scores.", "Drop them"))
    )
      return;
    const settings = await admin.call("PUT", ["boards", saved?.name ?? name.value], { body });
    if (saved) before = now.map((pair) => JSON.stringify(pair));
    onSave(settings);
    return "Saved.";
  }

  return form(
    save,
    panel(
      saved ? "Board" : "New board",
      columns(
        saved ? "" : field("Name", name, "For links and the API. It cannot change."),
        field("Title", c.title, "What viewers see."),
      ),
      field("Public", c.public, "Anyone may watch. A private board takes a token."),
    ),
    panel(
      "Scoring",
      note("These are fixed once the board has scores."),
      columns(
        field("Who leads", c.order),
        field("A player’s scores", c.operator),
        field("Equal players", c.ties),
        field("Decimals", c.decimals),
        field("Time zone", c.timezone, "Where days begin, such as Europe/Paris."),
      ),
    ),
    format.element,
    panel(
      "Windows",
      note("A window is a span of time with its own standings. Each score counts in all of them."),
      ...windows.elements,
    ),
    moreSettings(c),
    actions(submit(saved ? "Save settings" : "Create board")),
  );
}

/**
 * @param {Client} admin
 * @param {Settings} settings
 * @param {string} window
 */
async function removeWindow(admin, { name }, window) {
  if (!(await askToConfirm(`Remove the window ${window}?`, "It goes now, for good, with its scores.", "Remove")))
    return false;
  await admin.call("DELETE", ["boards", name, "windows", window]);
  return true;
}

/**
 * @param {Settings["windows"]} before
 * @param {Settings["windows"]} after
 */
function dropsPeriods(before, after) {
  return before.some((old) =>
    after.some(({ name, keep = Infinity }) => name === old.name && keep < (old.keep ?? Infinity)),
  );
}

/**
 * @param {string} key
 * @param {Control} control
 */
function valueOf(key, control) {
  const text = control.value.trim();
  if (key === "events") return parseEvents(text);
  if (key === "tiebreak") return text || null;
  if (!(control instanceof HTMLInputElement)) return text;
  if (control.type === "checkbox") return control.checked;
  if (control.type === "datetime-local") return text ? new Date(text).toISOString() : null;
  return control.type === "number" ? control.valueAsNumber : text;
}

/** @param {string} text */
function parseEvents(text) {
  const lines = text.split("\n").filter((line) => line.trim());
  return Object.fromEntries(
    lines.map((line) => {
      const [, event, points] = /^(.+)=\s*(-?\d+(?:\.\d+)?)\s*$/.exec(line) ?? [];
      if (!event) throw new Refusal("invalid_request", `Write each event as “win = 3”, not “${line}”.`);
      return [event.trim(), Number(points)];
    }),
  );
}

/**
 * Formats an instant in this device's time zone, such as "2026-03-08T10:00".
 * @param {string | undefined} instant
 */
function localTime(instant) {
  if (!instant) return "";
  const at = new Date(instant);
  return new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
