// The messages that pages show in place of rows or boards, each with what to do about it.

/** @import { Refusal } from "../client.js" */
/** @import { BoardState, Table } from "./element.js" */
/** @import { Message } from "./ui/notice.js" */
import { ownServer } from "../client.js";
import { asSentence, formatInstant, windowOf } from "./ui/format.js";
import { phaseOf } from "./ui/phase.js";

/** @type {Message} */
export const unreachable = {
  title: "Waiting for the server",
  text: "The board carries on by itself once the server answers.",
};

/** @type {Message} */
export const noBoards = {
  title: "No boards to show",
  text: "Public boards are listed here. For a private one, ask whoever runs it for a link. To make one, open the console.",
};

/** @type {Message} */
export const onlyPublicBoards = {
  title: "This link has expired",
  text: "Only public boards are listed. For the others, ask whoever shared it for a new link.",
};

/**
 * Returns what to say in place of a board's rows, if anything.
 * @param {BoardState} shown
 * @param {boolean} hasToken
 * @returns {Message | undefined}
 */
export function messageFor(shown, hasToken) {
  const { board, table, state, refusal, standings, unranked } = shown;
  if (refusal) return refused(refusal, hasToken, board, table);
  if (!standings) return state === "connecting" ? { title: "Loading the board", text: "" } : unreachable;
  if (standings.entries.length > 0 || unranked) return undefined;
  if (standings.settling) return { title: "Working out the standings", text: "They appear here in a moment." };
  const { name: phase, until } = phaseOf(shown);
  if (phase === "upcoming") return { title: "Not open yet", text: `Scores count from ${formatInstant(until)}.` };
  if (shown.scope?.group_of) return noGroup(phase === "ended" || phase === "closed");
  if (phase === "ended" || (table.period && phase === "closed")) {
    return { title: "No scores in this period", text: "It is over. Another period may have some." };
  }
  if (phase === "closed") return { title: "This board has closed", text: "There are no scores here." };
  if (shown.scope?.of) return { title: "No teams yet", text: "A team appears here once one of its members scores." };
  if (shown.scope?.team) return { title: "No scores for this team", text: "Members appear here once they score for it." };
  if (table.segment) return { title: "No scores in this segment", text: "Players appear here the moment they score." };
  if (windowOf(shown)?.sum) return { title: "No scores yet", text: "Scores appear here once their period has ended." };
  return {
    title: "No scores yet",
    text: "First place is free. Players appear here the moment they score.",
    command: command("Post the first score", "POST", `boards/${board}/scores`, "WRITE", { player: "ann", score: 10 }),
  };
}

/**
 * @param {boolean} isOver
 * @returns {Message}
 */
function noGroup(isOver) {
  if (isOver) return { title: "Not in a group", text: "Only those who scored in this period were put in one." };
  return { title: "Not in a group yet", text: "A player joins a group with their first score of the period." };
}

/**
 * @param {Refusal} refusal
 * @param {boolean} hasToken
 * @param {string} [board] The board that was asked for, if any.
 * @param {Table} [table]
 * @returns {Message}
 */
export function refused({ code, message }, hasToken, board, table) {
  const tokenRequest = { boards: [board ?? "*"], ttl: "12h" };
  const getToken = command("Get a token to watch with", "POST", "tokens", "ADMIN", tokenRequest);
  if (code === "board_not_found" && board) {
    const text = "It was deleted, or has not been made yet. It appears here as soon as it exists.";
    return { title: "No such board", text, command: makeBoard(board) };
  }
  if (code === "token_expired") {
    return { title: "This link has expired", text: "Ask whoever shared it for a new one.", command: getToken };
  }
  if (code === "unauthorized" || code === "forbidden") {
    const title = board ? "This board is private" : "These boards are private";
    const text = hasToken ? "This link does not give access." : "Watching is by invitation.";
    return { title, text: `${text} Ask the organiser for a link.`, command: getToken };
  }
  const title = "This view cannot be shown";
  if (code === "window_not_found") return { title, text: "The board has no such table. It may have been removed." };
  if (table?.period && /period/.test(message)) return { title, text: "The board has no such period, or no longer keeps it." };
  return { title, text: asSentence(message) };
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
