// The calls that read, import and list files, and the types of their replies.

/** @import { Client, Query, Settings } from "../../../client.js" */
import { Outage, Refusal } from "../../../client.js";
import { noTimeout } from "../../admin/boards.js";
import { parseExact } from "../../ui/exact-json.js";

/** @typedef {{position: number, heading: string, samples: string[], kind: string, field?: string}} Column */
/** @typedef {{columns: Column[], map: string[], sheets?: string[], sheet?: string, backup?: boolean}} Description */
/** @typedef {{count: number, examples: {line: number, reason: string}[]}} Skipped */
/** @typedef {{player: string, name?: string, line?: number, similar?: Person[]}} Person */
/** @typedef {Person & {rank: number, score: number, tiebreak?: number | number[], new?: boolean}} TopRow */
/** @typedef {{rows: number, skipped: Skipped, file: Description, settings: Partial<Settings>, warning?: string}} Inspection */

/**
 * @typedef {{id: string, finished: boolean, rows: number, done: number, duplicates: number, refused: number,
 *   refusal?: string, started_at: string, filename?: string, players: number, new_players: number, backup?: boolean,
 *   replaced?: {struck: number}}} Import
 */

/**
 * @typedef {Import & {applied: number, already_imported: boolean, message: string, ignored: string[], skipped: Skipped,
 *   file: Description, top: TopRow[], newcomers: Person[]}} Report
 */

/** A browser refuses to send a file that has changed since it was chosen, and says only that the call failed. */
const IF_EDITED = "If you have edited the file, choose it again.";

const CUT_OFF = `The connection broke, so the import may be unfinished. Press Import again: nothing will count twice. ${IF_EDITED}`;

/**
 * Sends a file to a call that changes nothing.
 * @param {Client} admin
 * @param {string[]} path
 * @param {File} file
 * @param {Query} query
 * @param {AbortSignal} signal
 */
export async function examineFile(admin, path, file, query, signal) {
  try {
    return parseExact(await (await admin.request("POST", path, { query, body: file, signal })).text());
  } catch (cause) {
    if (cause instanceof Refusal || (cause instanceof Outage && cause.code !== "unreachable")) throw cause;
    throw new Outage(`The file did not reach the server. ${IF_EDITED}`, { cause });
  }
}

/**
 * @param {Client} admin
 * @param {string} board
 * @returns {Promise<Import[]>}
 */
export async function listImports(admin, board) {
  return (await admin.call("GET", ["boards", board, "imports"])).imports;
}

/**
 * @param {Client} admin
 * @param {string} board
 * @param {File} file
 * @param {Query} query
 * @param {(share: number) => void} onProgress
 * @returns {Promise<Report>}
 */
export async function importFile(admin, board, file, query, onProgress) {
  const options = { query: { ...query, filename: file.name, progress: true }, body: file, ...noTimeout() };
  const response = await admin.request("POST", ["boards", board, "import"], options).catch((error) => {
    throw error instanceof Outage && error.code === "unreachable" ? new Outage(CUT_OFF) : error;
  });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ;) {
    const chunk = await reader?.read().catch(() => undefined);
    if (!chunk || chunk.done) throw new Outage(CUT_OFF);
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const { progress, error, ...report } of lines.map(parseExact)) {
      if (error) throw new Refusal(error.code, error.message);
      if (!progress) return report;
      onProgress(progress.done / Math.max(1, progress.rows));
    }
  }
}
