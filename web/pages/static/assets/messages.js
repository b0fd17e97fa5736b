// The messages that pages show in place of rows or boards, each with what to do about it.

/** @import { Refusal } from "../client.js" */
/** @import { BoardState } from "./element.js" */
/** @import { Message } from "./ui/notice.js" */
import { ownServer } from "./client/client.js";
import { asSentence } from "./ui/format.js";

/** @type {Message} */
export const unreachable = {
  title: "Waiting for the server",
  text: "The board carries on by itself once the server answers.",
};

/**
 * Returns what to say in place of a board's rows, if anything.
 * @param {BoardState} shown
 * @param {boolean} hasToken
 * @returns {Message | undefined}
 */
export function messageFor({ board, table, refusal, standings }, hasToken) {
  if (refusal) return refused(refusal, hasToken, board);
  if (!standings) return unreachable;
  if (standings.entries.length > 0) return undefined;
  if (standings.settling) return { title: "Working out the standings", text: "They appear here in a moment." };
  if (table.period) return { title: "No scores in this period", text: "Another period may have some." };
  if (table.segment) return { title: "No scores in this segment", text: "Players appear here the moment they score." };
  return {
    title: "No scores yet",
    text: "First place is free. Players appear here the moment they score.",
    command: command("Post the first score", "POST", `boards/${board}/scores`, "WRITE", { player: "ann", score: 10 }),
  };
}

/** @returns {Message} */
export function noBoards() {
  return {
    title: "No boards to show",
    text:
      "Public boards are listed here. A private one is listed when the link has a ?token= that is good for it. " +
      "The console makes boards and quizzes with no terminal.",
    command: makeBoard("arcade"),
  };
}

/**
 * @param {Refusal} refusal
 * @param {boolean} hasToken
 * @param {string} [board] The board that was asked for, if any.
 * @returns {Message}
 */
export function refused({ code, message }, hasToken, board) {
  const tokenRequest = { boards: [board ?? "*"], ttl: "12h" };
  const getToken = command("Get a token, and add it to the link as ?token=", "POST", "tokens", "ADMIN", tokenRequest);
  if (code === "board_not_found" && board) {
    const text = "It was deleted, or has not been made yet. It appears here as soon as it exists.";
    return { title: "No such board", text, command: makeBoard(board) };
  }
  if (code === "token_expired") {
    return { title: "This link has expired", text: "Ask whoever shared it for a new one.", command: getToken };
  }
  if (code === "unauthorized" || code === "forbidden") {
    const title = board ? "This board is private" : "These boards are private";
    const text = hasToken ? "The token in this link is not good here." : "It takes a link with a token to watch.";
    return { title, text: `${text} Ask whoever runs the server for one.`, command: getToken };
  }
  return { title: "This view cannot be shown", text: asSentence(message) };
}

/** @param {string} board */
function makeBoard(board) {
  return command("Make a public board", "PUT", `boards/${board}`, "ADMIN", { public: true });
}

/**
 * @param {string} caption
 * @param {"POST" | "PUT"} method
 * @param {string} path
 * @param {"ADMIN" | "WRITE"} key
 * @param {object} body
 */
function command(caption, method, path, key, body) {
  const parts = [
    `curl -X ${method} '${ownServer}v1/${path}'`,
    `-H "Authorization: Bearer $RANKCAST_${key}_KEY"`,
    "-H 'Content-Type: application/json'",
    `-d '${JSON.stringify(body)}'`,
  ];
  return { caption, line: parts.join(" \\\n  ") };
}
