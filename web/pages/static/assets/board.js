// The live page of one board.

/** @import { View } from "./client/watch.js" */
import { Refusal } from "./client/api.js";
import { Watcher } from "./client/watch.js";
import { linkedClient, linkedView, linkTo } from "./link.js";
import { noScores, refused, unreachable } from "./messages.js";
import { byId, setText } from "./ui/dom.js";
import { formatPlayers, formatRule } from "./ui/format.js";
import { Notice } from "./ui/notice.js";
import { StandingsTable } from "./ui/standings.js";
import { Status } from "./ui/status.js";

const table = new StandingsTable();
const notice = new Notice();
const status = new Status();
const pause = byId("pause");

let board = "";
/** @type {View} */
let latest = { state: "connecting" };
/**
 * What stays on screen during a pause. The socket stays open, so that resuming takes no time.
 * @type {View | undefined}
 */
let held;

function draw() {
  const view = held ?? latest;
  const { settings, standings } = view;
  const title = settings?.title || board || "Rankcast";
  setText(byId("title"), title);
  byId("title").style.setProperty("--letters", `${title.length}`);
  document.title = `${title} · Rankcast`;
  const facts = [standings && formatPlayers(standings.total), settings && formatRule(settings)];
  setText(byId("facts"), facts.filter(Boolean).join(" · "));

  table.show(standings?.entries ?? [], settings);
  notice.show(messageFor(view));
  status.show(held ? "paused" : view.state, view.behindSince);
  setText(pause, held ? "Resume" : "Pause");
  pause.toggleAttribute("disabled", !standings);
}

/** @param {View} view */
function messageFor({ refusal, standings }) {
  if (refusal) return refused(refusal, board);
  if (!standings) return unreachable;
  return standings.entries.length === 0 ? noScores(board) : undefined;
}

/** @param {View} view */
function receive(view) {
  latest = view;
  // A pause does not keep rows on screen that the viewer may no longer see.
  if (view.refusal) held = undefined;
  if (!held) draw();
}

pause.addEventListener("click", () => {
  held = held ? undefined : { behindSince: Date.now(), ...latest };
  draw();
});
byId("home").setAttribute("href", linkTo("").href);
byId("controls").prepend(status.element);
byId("main").append(table.element, notice.element);

try {
  const view = linkedView();
  board = view.board;
  document.body.style.setProperty("--rows", `${view.limit}`);
  await new Watcher(linkedClient(), board, { limit: `${view.limit}` }, receive).run();
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  receive({ state: "refused", refusal: error });
}
