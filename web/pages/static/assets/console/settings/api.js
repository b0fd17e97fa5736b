// Reads and writes a board's settings, with every digit, and only on a condition.

/** @import { Client, Settings } from "../../../client.js" */
import { Outage } from "../../../client.js";
import { exactBody, parseExact } from "../../ui/exact-json.js";

/**
 * @param {Client} admin
 * @param {string} board
 */
export async function readSettings(admin, board) {
  return settingsIn(await admin.request("GET", ["boards", board]));
}

/**
 * It rejects with the code `precondition_failed` if the board is not as expected.
 * @param {Client} admin
 * @param {string} board
 * @param {object} changes
 * @param {string} [etag] That of the settings to change. Without one, the board must be new.
 */
export async function writeSettings(admin, board, changes, etag) {
  const headers = Object.fromEntries([etag ? ["If-Match", etag] : ["If-None-Match", "*"]]);
  return settingsIn(await admin.request("PUT", ["boards", board], { body: exactBody(changes), headers }));
}

/**
 * @param {Response} response
 * @returns {Promise<{settings: Settings, etag: string}>}
 */
async function settingsIn(response) {
  const text = await response.text().catch((cause) => Promise.reject(new Outage("The reply was cut off.", { cause })));
  // A proxy that compresses the reply marks the tag as weak, and a weak tag never matches.
  return { settings: parseExact(text), etag: response.headers.get("ETag")?.replace(/^W\//, "") ?? "*" };
}
