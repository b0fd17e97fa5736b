// The scorekeeper's page, for a phone: a form for a score or a match, above the entries made on this device.

/** @import { Settings } from "../../client.js" */
/** @import { Draft, Entry } from "./outbox.js" */
import { Outage, Refusal } from "../../client.js";
import { failurePanel, showSections } from "../admin/boards.js";
import { unlockToWrite } from "../admin/login.js";
import { askToConfirm, openDialog } from "../ui/dialog.js";
import { byId, element, showTitle } from "../ui/dom.js";
import { Board, boardName, storedSettings } from "./board.js";
import { entryForm } from "./entry-form.js";
import { EntryList } from "./entry-list.js";
import { keepPageForOffline } from "./offline.js";
import { Outbox } from "./outbox.js";
import { Roster, storedRoster } from "./roster.js";
import { Sender } from "./sender.js";

const client = await unlockToWrite(boardName, [storedSettings, storedRoster]);
const board = new Board(client);
const roster = new Roster(client);
const outbox = new Outbox(boardName);
const sender = new Sender(board, outbox);
const list = new EntryList(outbox, fix);
const nav = element("nav", { class: "sections", "aria-label": "Kind of entry" });
const formPanel = element("section", { class: "panel", "aria-label": "New entry" });

/** The page is drawn only once the settings are known. */
const settings = () => /** @type {Settings} */ (board.settings);

/** Whether the form holds anything that redrawing it would lose. */
let edited = false;
/** @type {number | undefined} It stays from one entry to the next, for the results of an earlier day. */
let date;
/** The URL for which the form was drawn. */
let shownURL = location.href;

function drawForm() {
  const { elo, places, shards } = settings();
  const isMatch = shards === 1 && Boolean(elo || (location.hash || (places && "#match")) === "#match");
  nav.hidden = Boolean(elo) || shards > 1;
  /** @type {[string, string][]} */
  const kinds = [
    ["#score", "One player"],
    ["#match", "Match"],
  ];
  showSections(nav, kinds, isMatch ? "#match" : "#score");
  formPanel.replaceChildren(entryForm(settings(), roster, { isMatch, date }, save));
  edited = false;
  shownURL = location.href;
}

/** Shows the other kind of form, or puts the URL back if the scorekeeper chooses to keep what they typed. */
async function switchForm() {
  if (location.href === shownURL) return;
  if (!edited || (await askToConfirm("Discard this entry?", "It has not been saved.", "Discard"))) drawForm();
  else history.replaceState(null, "", shownURL);
}

function drawList() {
  list.draw(settings(), sender.stalled);
}

function drawPage() {
  showTitle(settings().title);
  if (!edited) drawForm();
  drawList();
}

/** @param {Draft} draft */
function save(draft) {
  const id = outbox.add(draft);
  date = draft.date;
  drawForm();
  list.reveal(id);
  // On a phone, the keyboard would cover the result.
  if (matchMedia("(pointer: fine)").matches) formPanel.querySelector("input")?.focus({ preventScroll: true });
}

/**
 * The entry keeps its id and the time at which it was entered.
 * @param {Entry} entry
 */
function fix(entry) {
  const resend = (/** @type {Draft} */ draft) => {
    const revision = entry.revision + 1;
    outbox.update(entry, { ...draft, revision, state: "waiting", reason: undefined, triedAt: undefined });
    dialog.close();
    list.reveal(entry.id);
  };
  const isMatch = entry.lines.length > 1;
  const reason = element("p", { class: "warning" }, entry.reason ?? "");
  const dialog = openDialog("Fix the entry", reason, entryForm(settings(), roster, { ...entry, isMatch }, resend));
}

/** Catches up with the server. If that fails, the page goes on with what it has, and each entry says what became of it. */
async function refresh() {
  sender.wake();
  const loaded = board.refresh().then((latest) => roster.load(latest));
  await loaded.catch((error) => {
    if (!board.settings || !(error instanceof Outage || error instanceof Refusal)) throw error;
  });
}

async function start() {
  const refreshed = refresh();
  if (!board.settings) await refreshed;
  drawPage();
  byId("main").replaceChildren(element("div", { class: "stack" }, nav, formPanel), list.element);

  formPanel.addEventListener("input", () => (edited = true));
  board.addEventListener("change", drawPage);
  sender.addEventListener("change", drawList);
  outbox.addEventListener("change", drawList);
  outbox.addEventListener("write", () => sender.wake());
  addEventListener("hashchange", switchForm);
  addEventListener("online", refresh);
  addEventListener("beforeunload", (event) => outbox.atRisk && event.preventDefault());
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  void sender.run();
  void keepPageForOffline();
}

await start().catch((error) => byId("main").replaceChildren(failurePanel(error)));
