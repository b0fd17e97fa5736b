// Passes the token in the page's URL on to its API calls and its links.

import { checkToken, Client, ownServer } from "../client.js";

export const urlToken = new URLSearchParams(location.search).get("token") || undefined;

/** Returns a client that uses the URL's token. Throws a Refusal if the token may be a key. */
export function clientFromURL() {
  return new Client({ token: checkToken(urlToken) });
}

/**
 * Returns the address of another page, with the token passed on.
 * @param {string} path
 */
export function linkTo(path) {
  const url = new URL(path, ownServer);
  if (urlToken) url.searchParams.set("token", urlToken);
  return url;
}
