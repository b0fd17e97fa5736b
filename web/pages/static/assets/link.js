// What a page's address says: the server, the token, and the view to show.

import { Client, Refusal } from "./client/api.js";

const DEFAULT_LIMIT = 10;
const LIVE_LIMIT = 100;

const parameters = new URLSearchParams(location.search);
const token = parameters.get("token") || undefined;

/** Found from this file's address, so that a proxy may serve Rankcast under a path. */
export const server = new URL("..", import.meta.url);

/** Returns a client that calls with the link's token. It throws a Refusal rather than pass on what may be a key. */
export function linkedClient() {
  if (token && !/^[\w-]+\.[\w-]+\.[\w-]+$/.test(token)) {
    throw new Refusal("bad_link", "Its token is cut short, or is a key. A link takes a token, never a key.");
  }
  return new Client(server, token);
}

/** Returns the board and the number of rows that the link asks for, or throws a Refusal that says what is wrong. */
export function linkedView() {
  const board = location.pathname.slice(location.pathname.lastIndexOf("/") + 1);
  // The name goes into commands that people paste into a shell, so it is checked before it is shown.
  if (!/^[\w-]{1,64}$/.test(board)) {
    throw new Refusal("bad_link", "A board’s name is 1 to 64 letters, digits, hyphens or underscores.");
  }
  const limit = Number(parameters.get("limit") ?? DEFAULT_LIMIT);
  if (!Number.isInteger(limit) || limit < 1 || limit > LIVE_LIMIT) {
    throw new Refusal("bad_link", `Its limit must be a whole number from 1 to ${LIVE_LIMIT}.`);
  }
  return { board, limit };
}

/**
 * Returns the address of another page, with the token passed on.
 * @param {string} path
 */
export function linkTo(path) {
  const url = new URL(path, server);
  if (token) url.searchParams.set("token", token);
  return url;
}

export const hasToken = token !== undefined;
