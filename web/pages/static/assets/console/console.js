// The console's router. The URL's fragment selects the page: `#/{board}/{section}`, one of PAGES, or the list of boards.

/** @import { Settings } from "../../client.js" */
import { failurePanel, formatAccess, showSections } from "../admin/boards.js";
import { unlock } from "../admin/login.js";
import { playersPanels } from "../admin/players.js";
import { mayLeave } from "../admin/unsaved.js";
import { byId, element, showTitle } from "../ui/dom.js";
import { formatRule } from "../ui/format.js";
import { auditPanels } from "./audit.js";
import { chartPanels } from "./charts.js";
import { dangerPanel } from "./danger.js";
import { embedPanels } from "./embed.js";
import { exportPanels } from "./export.js";
import { homePanels } from "./home.js";
import { importPanels } from "./import.js";
import { keyPanels } from "./keys.js";
import { newBoardForm } from "./new-board.js";
import { resultsPanels } from "./results.js";
import { scoresPanels } from "./scores.js";
import { settingsForm } from "./settings/form.js";
import { SettlingNotice } from "./settling.js";
import { webhookPanels } from "./webhooks.js";

const admin = await unlock();

/** @type {Record<string, [label: string, draw: (settings: Settings) => Node[] | Promise<Node[]>]>} */
const SECTIONS = {
  players: ["Players", (settings) => playersPanels(admin, settings)],
  results: ["Results", (settings) => resultsPanels(admin, settings)],
  scores: ["Scores", (settings) => scoresPanels(admin, settings)],
  import: ["Import", (settings) => importPanels(admin, settings)],
  export: ["Export", (settings) => exportPanels(admin, settings)],
  charts: ["Charts", (settings) => chartPanels(admin, settings)],
  embed: ["Embed", (settings) => embedPanels(admin, settings)],
  webhooks: ["Webhooks", (settings) => webhookPanels(admin, settings)],
  keys: ["Keys", ({ name }) => keyPanels(admin, name)],
  audit: ["Audit", ({ name }) => auditPanels(admin, name)],
  settings: [
    "Settings",
    async ({ name }) => [
      await settingsForm(admin, name, (saved) => isShown(name) && showBanner(saved)),
      dangerPanel(admin, name, goHome),
    ],
  ],
};

/** These sections exist for all boards together too, so the banner links to them on every page. */
const IN_BANNER = ["keys", "audit"];

/** @type {Record<string, () => Node[] | Promise<Node[]>>} The pages that belong to no board. */
const PAGES = {
  "#new": () => [newBoardForm(admin)],
  "#keys": () => keyPanels(admin),
  "#audit": () => auditPanels(admin),
};

const nav = element("nav", { class: "sections", "aria-label": "Sections", hidden: "" });
const content = element("div", { class: "stack" });
const facts = element("p", { class: "facts" });
const links = element("nav", { class: "actions", "aria-label": "Pages" });
const settling = new SettlingNotice(admin, () => {
  if (/\/(players|charts)$/.test(shownURL) && !document.querySelector("dialog")) void route();
});
let navigations = 0;
let shownURL = location.href;

/** @param {string} board */
const isShown = (board) => location.hash.startsWith(`#/${board}/`);

function goHome() {
  content.replaceChildren(); // The board is gone, so its unsaved edits do not matter.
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
    ? `${settings.name} · ${formatAccess(settings)} · ${formatRule(settings)}`
    : "Boards, players, imports and charts";
  settling.show(settings);
  links.replaceChildren(
    location.hash ? link("#", "All boards") : "",
    settings ? link(`b/${settings.name}/score`, "Enter scores") : "",
    settings?.public ? link(`b/${settings.name}`, "Watch") : "",
    settings?.guests ? link(`b/${settings.name}/host`, "Host a quiz") : "",
    ...IN_BANNER.map((key) => link(settings ? `#/${settings.name}/${key}` : `#${key}`, SECTIONS[key]?.[0] ?? key)),
  );
}

/** @returns {Promise<{parts: Node[], settings?: Settings}>} */
async function pageAt(/** @type {string} */ hash) {
  const [, board, section = ""] = /^#\/([\w-]+)\/(\w+)$/.exec(hash) ?? [];
  if (!board || !Object.hasOwn(SECTIONS, section)) return { parts: await (PAGES[hash]?.() ?? homePanels(admin)) };
  const settings = await admin.settings(board);
  return { settings, parts: (await SECTIONS[section]?.[1](settings)) ?? [] };
}

async function route() {
  const navigation = ++navigations;
  shownURL = location.href;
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
    Object.entries(SECTIONS)
      .filter(([key]) => !IN_BANNER.includes(key))
      .map(([key, [label]]) => [`#/${settings?.name}/${key}`, label]),
    location.hash,
  );
  content.replaceChildren(...parts);
  content.inert = false;
  scrollTo(0, 0);
  if (nav.hidden || !nav.contains(document.activeElement)) content.querySelector("h2")?.focus({ preventScroll: true });
}

/** Follows a change of the URL, or puts the URL back if the admin chooses to keep their edits. */
async function navigate() {
  const asked = location.href;
  if (asked === shownURL) return;
  const leave = await mayLeave();
  if (asked !== location.href) return; // A later change has closed the question.
  if (leave) await route();
  else history.pushState(null, "", shownURL);
}

byId("heading").append(facts, links);
byId("main").append(nav, settling.element, content);
addEventListener("hashchange", navigate);
await route();
