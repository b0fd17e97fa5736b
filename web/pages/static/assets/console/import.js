// The Import section: choose a file, review it, import it, and go on to the big screen.

/** @import { Client, Settings } from "../../client.js" */
/** @import { Report } from "./import/api.js" */
/** @import { Choices, FileReading } from "./import/reading.js" */
import { Refusal } from "../../client.js";
import { guardEdits } from "../admin/unsaved.js";
import { element } from "../ui/dom.js";
import { actions, button, note, Outcome, panel } from "../ui/form.js";
import { formatCount, formatInteger } from "../ui/format.js";
import { fileChooser } from "./import/chooser.js";
import { pastImports } from "./import/past.js";
import { reviewFile } from "./import/review.js";
import { explainFile } from "./import/wording.js";
import { withdrawableTokens } from "./sharing.js";

/** @type {Map<string, Choices>} By board. */
const handedOver = new Map();

/**
 * Has a board's Import section start with a file, when it next opens.
 * @param {string} board
 * @param {Choices} choices
 */
export function handOver(board, choices) {
  handedOver.set(board, choices);
}

/**
 * @param {Client} admin
 * @param {Settings} settings
 */
export function importPanels(admin, settings) {
  const holder = element("div", { class: "stack", tabindex: "-1" });
  const chooser = fileChooser((file) => review({ file, answers: [] }));
  const past = pastImports(admin, settings, clear);
  /** @type {FileReading | undefined} */
  let reading;
  let sending = false;

  function clear() {
    reading?.stop();
    if (!sending) holder.replaceChildren();
  }

  /** @param {Choices} choices */
  function review(choices) {
    clear();
    reading = reviewFile(admin, settings, choices, runImport);
    holder.append(reading.element);
    holder.scrollIntoView({ block: "nearest" });
  }

  /** @param {() => Promise<Report>} send */
  async function runImport(send) {
    const focused = /** @type {HTMLElement | null} */ (document.activeElement);
    sending = chooser.inert = holder.inert = true;
    let report;
    try {
      report = await send();
    } finally {
      sending = chooser.inert = holder.inert = false;
      focused?.focus({ preventScroll: true });
      void past.reload();
    }
    holder.replaceChildren(verdictOn(report), report.applied > 0 ? waysOn(admin, settings) : "");
    holder.focus();
    holder.scrollIntoView({ block: "center" });
  }

  const first = handedOver.get(settings.name);
  if (handedOver.delete(settings.name) && first) review(first);
  const ratings = settings.elo ? note("This board holds Elo ratings, so the only file that it takes is a backup.") : "";
  const node = panel("Import", ratings, chooser, holder);
  guardEdits(node, () => sending);
  return [node, past.element];
}

/**
 * Says what an import did. It is a success only if it counted something and lost nothing.
 * @param {Report} report
 */
function verdictOn({ applied, rows, refused, refusal, skipped }) {
  const before = rows - applied - refused;
  const text = [
    applied > 0 ? `Imported ${formatCount(applied, "score")}.` : "Nothing was imported.",
    before > 0 && `${formatCount(before, "score")} had counted already.`,
    skipped.count > 0 && `Left out ${formatCount(skipped.count, "row")}.`,
    refused > 0 && `The board refused ${formatInteger(refused)}. ${explainFile(new Refusal("refused", refusal ?? ""))}`,
  ];
  const kind = refused > 0 ? "failed" : applied > 0 ? "done" : "warning";
  return element("p", { class: "outcome", "data-kind": kind }, text.filter(Boolean).join(" "));
}

/**
 * @param {Client} admin
 * @param {Settings} settings
 */
function waysOn(admin, { name, public: isPublic }) {
  const link = (/** @type {string} */ section, /** @type {string} */ label) =>
    element("a", { class: "button", href: `#/${name}/${section}` }, label);
  const links = actions(link("players", "See the players"), link("embed", "More ways to share"));
  const outcome = new Outcome();
  const href = `b/${name}?screen=big`;
  const show = element("a", { class: "button primary", href, target: "_blank" }, "Show on the big screen");
  const make = button("Make a link for the big screen", () => outcome.run(addToken), { class: "primary" });

  async function addToken() {
    const { tokens } = await withdrawableTokens(admin, "screen", name, ["30d"]);
    show.href = `${href}&token=${tokens[0]?.token}`;
    make.replaceWith(show);
    show.focus();
  }

  links.prepend(isPublic ? show : make);
  const privately = isPublic
    ? ""
    : " The board is private. Whoever has that link can watch it for 30 days, unless you withdraw it under Keys.";
  const about = note(
    `The big screen opens in a new tab. Move that to the television, and it keeps up by itself.${privately}`,
  );
  return element("div", { class: "stack" }, links, outcome.element, about);
}
