// What the links and the code that an admin passes on have in common.

import { Client, ownServer } from "../../client.js";
import { viewerToken } from "../admin/boards.js";
import { loopbackWarning } from "../admin/loopback.js";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/**
 * Returns the server's address for other devices, and a warning if they cannot reach it.
 * @param {Client} admin
 * @param {string} consequence
 */
export async function publicServer(admin, consequence) {
  const { public_url, loopback } = await admin.call("GET", ["server"]);
  // Without a public URL, use the address that this page was loaded from.
  const server = loopback ? ownServer : new URL(`${public_url}/`);
  return { server, warning: LOOPBACK.test(server.hostname) ? loopbackWarning(consequence, server) : "" };
}

/**
 * Gives a name such as "embed-arcade-3fa9c1".
 * @param {string} role
 * @param {string} board
 */
export function suggestKeyName(role, board) {
  const [random = 0] = crypto.getRandomValues(new Uint32Array(1));
  return `${role}-${board.slice(0, 40)}-${random.toString(16).padStart(8, "0").slice(0, 6)}`;
}

/**
 * Makes a key, and with it a token that can only watch the board for each lifetime. The key itself is not kept, so all
 * that it is good for is to be withdrawn, which ends the tokens.
 * @param {Client} admin
 * @param {string} role
 * @param {string} board
 * @param {string[]} ttls
 */
export async function withdrawableTokens(admin, role, board, ttls) {
  const name = suggestKeyName(role, board);
  const { key } = await admin.call("POST", ["keys"], { body: { name, boards: [board], may: ["tokens"] } });
  const maker = new Client({ token: key });
  return { name, tokens: await Promise.all(ttls.map((ttl) => viewerToken(maker, board, ttl))) };
}
