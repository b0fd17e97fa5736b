// Board operations and page parts that the host page and the console share.

/** @import { Client, Settings } from "../../client.js" */
import { Refusal } from "../../client.js";
import { askToConfirm } from "../ui/dialog.js";
import { element } from "../ui/dom.js";
import { actions, button, input, Outcome, panel } from "../ui/form.js";

export const boardNameInput = () =>
  input("", { required: "", maxlength: "64", pattern: "[A-Za-z0-9_\\-]+", title: "Letters, digits, - and _" });

/**
 * @param {Client} admin
 * @param {string} board
 * @returns {Promise<Settings | undefined>}
 */
export function findBoard(admin, board) {
  return admin.settings(board).catch((error) => {
    if (error instanceof Refusal && error.code === "board_not_found") return undefined;
    throw error;
  });
}

/**
 * Says who can read a board. A guest can, even if it is not public.
 * @param {Settings} settings
 */
export function formatAccess(settings) {
  if (settings.public) return "Public";
  return settings.guests ? "Open to anyone who joins" : "Private";
}

/**
 * Returns a token that can only watch the board.
 * @param {Client} admin
 * @param {string} board
 * @param {string} ttl
 * @returns {Promise<{token: string, expires_at: string}>}
 */
export function viewerToken(admin, board, ttl) {
  return admin.call("POST", ["tokens"], { body: { boards: [board], ttl } });
}

/**
 * Asks for confirmation, then removes every player. Returns whether it did.
 * @param {Client} admin
 * @param {string} board
 */
export async function resetBoard(admin, board) {
  const consequence = "Every player, score and answer goes for good. The settings and questions stay.";
  if (!(await askToConfirm(`Reset ${board}?`, consequence, "Reset"))) return false;
  await admin.call("DELETE", ["boards", board, "scores"]);
  return true;
}

/**
 * Draws the links to a page's sections. If one had the focus, the current link gets it.
 * @param {HTMLElement} nav
 * @param {[href: string, label: string][]} sections
 * @param {string} current
 */
export function showSections(nav, sections, current) {
  const hadFocus = nav.contains(document.activeElement);
  const links = sections.map(([href, label]) => element("a", { href }, label));
  nav.replaceChildren(...links);
  const link = links[sections.findIndex(([href]) => href === current)];
  link?.setAttribute("aria-current", "page");
  if (hadFocus) link?.focus();
}

/** @param {unknown} error The reason that the page could not load. */
export function failurePanel(error) {
  const outcome = new Outcome();
  outcome.fail(error);
  return panel("This cannot be shown", outcome.element, actions(button("Try again", () => location.reload())));
}

/** Call options that remove the client's timeout, for a call that goes through every player or period. */
export const noTimeout = () => ({ signal: new AbortController().signal });
