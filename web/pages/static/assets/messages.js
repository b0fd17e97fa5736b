// What the pages say when they have nothing to list, each with its cure.

/** @import { Refusal } from "./client/api.js" */
/** @import { Message } from "./ui/notice.js" */
import { hasToken, server } from "./link.js";

/** @type {Message} */
export const unreachable = {
  title: "Waiting for the server",
  text: "This page keeps trying, and carries on by itself once the server answers.",
};

/**
 * @param {string} board
 * @returns {Message}
 */
export function noScores(board) {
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
    text: "Public boards are listed here. A private one is listed when the link has a ?token= that is good for it.",
    command: makeBoard("arcade"),
  };
}

/**
 * @param {Refusal} refusal
 * @param {string} [board] The board that was asked for, if any.
 * @returns {Message}
 */
export function refused({ code, message }, board) {
  const tokenRequest = { boards: [board ?? "*"], ttl: "12h" };
  const getToken = command("Get a token, and add it to the link as ?token=", "POST", "tokens", "ADMIN", tokenRequest);
  if (code === "board_not_found" && board) {
    const text = "It was deleted, or has not been made yet. This page shows it as soon as it exists.";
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
  return { title: "This link does not work", text: message };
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
    `curl -X ${method} '${server}v1/${path}'`,
    `-H "Authorization: Bearer $RANKCAST_${key}_KEY"`,
    "-H 'Content-Type: application/json'",
    `-d '${JSON.stringify(body)}'`,
  ];
  return { caption, line: parts.join(" \\\n  ") };
}
