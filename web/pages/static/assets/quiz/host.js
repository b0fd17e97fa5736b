// The host's page, for a projector: the QR code to join, and its sections.

/** @import { Settings } from "../../client.js" */
import { ownServer } from "../../client.js";
import { failurePanel, findBoard, showSections } from "../admin/boards.js";
import { unlock } from "../admin/login.js";
import { loopbackWarning } from "../admin/loopback.js";
import { playersPanels } from "../admin/players.js";
import { byId, element } from "../ui/dom.js";
import { actions, field, form, input, note, panel, submit } from "../ui/form.js";
import { QUIZ_SETTINGS } from "./host-api.js";
import { board } from "./live.js";
import { Lobby } from "./lobby.js";
import { Presenter } from "./presenter.js";
import { questionListPanel } from "./question-list.js";
import { resultsPanels } from "./results.js";

/** @type {[href: string, label: string][]} */
const SECTIONS = [
  ["#present", "Present"],
  ["#lobby", "Lobby"],
  ["#questions", "Questions"],
  ["#results", "Results"],
  ["#players", "Players"],
];

const admin = await unlock({ byLink: true });
const main = byId("main");

/**
 * Offers a change to the board, and returns its settings once that is made.
 * @param {string} heading
 * @param {string} text
 * @param {string} verb
 * @param {() => object} changes
 * @param {HTMLElement[]} fields
 * @returns {Promise<Settings>}
 */
function proposeSettings(heading, text, verb, changes, ...fields) {
  return new Promise((resolve) => {
    const save = async () => resolve(await admin.call("PUT", ["boards", board], { body: changes() }));
    main.replaceChildren(panel(heading, note(text), form(save, ...fields, actions(submit(verb)))));
    /** @type {HTMLElement | null} */ (main.querySelector("input, button"))?.focus();
  });
}

async function prepareBoard() {
  const settings = await findBoard(admin, board);
  if (settings?.guests) return settings;
  if (settings) {
    const text = "Phones join with a name alone. Once they may, anyone with the link can join, and so watch.";
    return proposeSettings("This board takes no guests", text, "Let guests join", () => ({ guests: true }));
  }
  const title = input(board, { required: "", maxlength: "200" });
  const text = `There is no board called ${board} yet. Anyone with its link will be able to watch and to join.`;
  location.hash = "questions";
  return proposeSettings(
    "Make the quiz",
    text,
    "Make the quiz",
    () => ({ ...QUIZ_SETTINGS, title: title.value }),
    field("Title", title),
  );
}

/** @param {string} publicURL */
function joinLink(publicURL) {
  const href = `${publicURL}/b/${board}/play`;
  const code = element("img", {
    src: new URL(`v1/boards/${board}/qr`, ownServer).href,
    alt: "QR code of the link to join",
  });
  const parts = href.replace(/^http:\/\//, "").split(/(?<=\w)(?=\/)/);
  const link = element("a", { href, target: "_blank" }, ...parts.flatMap((part) => [element("wbr"), part]));
  return element("div", { class: "join-link" }, code, link);
}

async function start() {
  const prepared = await prepareBoard();
  const { public_url, loopback } = await admin.call("GET", ["server"]);
  const lobby = new Lobby(admin);
  const presenter = new Presenter(admin, lobby);
  const nav = element("nav", { class: "sections", "aria-label": "Sections" });
  const other = element("div", { class: "stack" });

  // The presenter is only hidden while another section shows, so that its socket stays connected.
  async function route() {
    const section = SECTIONS.find(([href]) => href === location.hash)?.[0] ?? "#present";
    showSections(nav, SECTIONS, section);
    presenter.element.hidden = section !== "#present";
    other.hidden = section === "#present";
    other.replaceChildren(section === "#lobby" ? lobby.panel : "");
    if (section === "#present") void presenter.load();
    if (section === "#present" || section === "#lobby") return void lobby.load();
    // Points with decimals may have changed the settings.
    const settings = await admin.settings(board).catch(() => prepared);
    if (location.hash !== section) return;
    if (section === "#questions") other.replaceChildren(questionListPanel(admin, settings));
    else if (section === "#results") other.replaceChildren(...resultsPanels(admin, settings));
    else other.replaceChildren(...playersPanels(admin, settings, { timed: settings.tiebreak === "asc" }));
  }

  byId("heading").append(joinLink(public_url));
  byId("controls").prepend(presenter.status);
  const warning = loopback ? loopbackWarning("Phones cannot join yet", public_url) : "";
  main.replaceChildren(nav, warning, presenter.element, other);
  addEventListener("hashchange", route);
  await route();
}

await start().catch((error) => main.replaceChildren(failurePanel(error)));
