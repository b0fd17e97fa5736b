// The console's router. The URL's fragment selects the page: `#new`, `#/{board}/{section}`, or the list of boards.

/** @import { Settings } from "../../client.js" */
import { failurePanel, showSections } from "../admin/boards.js";
import { unlock } from "../admin/login.js";
import { playersPanels } from "../admin/players.js";
import { byId, element, showTitle } from "../ui/dom.js";
import { formatRule } from "../ui/format.js";
import { chartPanels } from "./charts.js";
import { dangerPanel } from "./danger.js";
import { embedPanels } from "./embed.js";
import { exportPanel } from "./export.js";
import { homePanels } from "./home.js";
import { importPanel } from "./import.js";
import { settingsForm } from "./settings.js";

const admin = await unlock();

/** @type {Record<string, [label: string, draw: (settings: Settings) => Node[] | Promise<Node[]>]>} */
const SECTIONS = {
  players: ["Players", (settings) => playersPanels(admin, settings)],
  charts: ["Charts", (settings) => chartPanels(admin, settings)],
  data: ["CSV", csvPanels],
  embed: ["Embed", (settings) => embedPanels(admin, settings)],
  settings: [
    "Settings",
    (settings) => [settingsForm(admin, settings, showBanner), dangerPanel(admin, settings.name, goHome)],
  ],
};

const nav = element("nav", { class: "sections", "aria-label": "Sections", hidden: "" });
const content = element("div", { class: "stack" });
const facts = element("p", { class: "facts" });
const links = element("nav", { class: "actions", "aria-label": "Pages" });
let navigations = 0;

/** @param {Settings} settings */
function csvPanels(settings) {
  // An import can bring new periods and segments to export.
  const exporting = element("div", {}, exportPanel(admin, settings));
  return [importPanel(admin, settings, () => exporting.replaceChildren(exportPanel(admin, settings))), exporting];
}

function goHome() {
  location.hash = "";
}

/**
 * Fills the banner.
 * @param {Settings} [settings]
 */
function showBanner(settings) {
  const link = (/** @type {string} */ href, /** @type {string} */ label) =>
    element("a", { class: "button", href }, label);
  showTitle(settings?.title ?? "Console");
  facts.textContent = settings
    ? `${settings.name} · ${settings.public ? "Public" : "Private"} · ${formatRule(settings)}`
    : "Boards, players, imports and charts";
  links.replaceChildren(
    location.hash ? link("#", "All boards") : "",
    settings?.public ? link(`b/${settings.name}`, "Watch") : "",
    settings?.guests ? link(`b/${settings.name}/host`, "Host a quiz") : "",
  );
}

/** @returns {Promise<{parts: Node[], settings?: Settings}>} */
async function pageAt(/** @type {string} */ hash) {
  const [, board, section = ""] = /^#\/([\w-]+)\/(\w+)$/.exec(hash) ?? [];
  if (hash === "#new")
    return { parts: [settingsForm(admin, undefined, ({ name }) => (location.hash = `/${name}/data`))] };
  if (!board || !Object.hasOwn(SECTIONS, section)) return { parts: await homePanels(admin) };
  const settings = await admin.settings(board);
  return { settings, parts: (await SECTIONS[section]?.[1](settings)) ?? [] };
}

async function route() {
  const navigation = ++navigations;
  content.inert = true; // The old page's controls must not act on the old board while the new page loads.
  const { parts, settings } = await pageAt(location.hash).catch((error) => ({
    parts: [failurePanel(error)],
    settings: undefined,
  }));
  if (navigation !== navigations) return;
  showBanner(settings);
  nav.hidden = !settings;
  showSections(
    nav,
    Object.entries(SECTIONS).map(([key, [label]]) => [`#/${settings?.name}/${key}`, label]),
    location.hash,
  );
  content.replaceChildren(...parts);
  content.inert = false;
  scrollTo(0, 0);
  if (nav.hidden || !nav.contains(document.activeElement)) content.querySelector("h2")?.focus({ preventScroll: true });
}

byId("heading").append(facts, links);
byId("main").append(nav, content);
addEventListener("hashchange", route);
await route();
