// The live page of one board: a banner, and a <rankcast-board> whose attributes mirror the URL's parameters.

/** @import { BoardState, Table } from "./element.js" */
import { BoardElement } from "./element.js";
import { linkTo } from "./link.js";
import { byId, setAttribute } from "./ui/dom.js";
import { Headline } from "./ui/headline.js";

/** The URL parameters that become attributes of the element. */
const URL_ATTRIBUTES = ["token", "window", "period", "segment", "limit", "me", "around", "turn", "of", "team", "group_of"];
const BIG_SCREEN_LIMIT = 30;

const board = new BoardElement();
const headline = new Headline("h1", () => board.toggleAttribute("paused"));

function route() {
  const parameters = new URLSearchParams(location.search);
  const screen = parameters.get("screen");
  const isScreen = screen === "big" || screen === "overlay";
  if (screen === "big" && !parameters.get("limit")) parameters.set("limit", `${BIG_SCREEN_LIMIT}`);

  board.setAttribute("board", location.pathname.slice(location.pathname.lastIndexOf("/") + 1));
  for (const name of URL_ATTRIBUTES) setAttribute(board, name, parameters.get(name));
  board.toggleAttribute("bare", screen !== "overlay");
  board.toggleAttribute("fit", isScreen);
  board.toggleAttribute("controls", !isScreen);
  board.removeAttribute("paused");
  setAttribute(document.documentElement, "data-screen", isScreen ? screen : null);
  setAttribute(document.documentElement, "data-theme", parameters.get("theme"));
  updateBigScreenLink();
}

function updateBigScreenLink() {
  const url = new URL(location.href);
  url.searchParams.set("screen", "big");
  byId("big").setAttribute("href", url.href);
}

board.addEventListener("rankcast-pick", (event) => {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(/** @type {CustomEvent<Table>} */ (event).detail)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  if (url.searchParams.toString() !== new URLSearchParams(location.search).toString()) history.pushState(null, "", url);
  updateBigScreenLink();
});

board.addEventListener("rankcast-view", (event) => {
  const shown = /** @type {CustomEvent<BoardState>} */ (event).detail;
  headline.show(shown);
  board.style.setProperty("--lines", `${(Number(board.getAttribute("limit")) || 10) + (shown.me ? 2 : 0)}`);
  document.title = `${shown.settings?.title ?? shown.board} · Rankcast`;
});

addEventListener("popstate", route);
// Back can also restore the whole page from the browser's memory.
addEventListener("pageshow", ({ persisted }) => persisted && route());
route();
byId("home").setAttribute("href", linkTo("").href);
headline.controls.append(byId("big"));
byId("banner").append(headline.heading, headline.controls);
byId("main").append(board);
