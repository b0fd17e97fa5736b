// Words what the server says about a file without the names of its parameters.

/** @import { Outage } from "../../../client.js" */
/** @import { Import } from "./api.js" */
import { Refusal } from "../../../client.js";
import { explain } from "../../ui/explain.js";
import { asSentence, formatInstant } from "../../ui/format.js";

/** The refusals that ask which column is which. They come with the server's best guess. */
export const ABOUT_COLUMNS = /Say which is which|two columns (are )?called|map names|name the column with map/;

/** @type {[pattern: RegExp, replacement: string][]} Each matches a whole message, after its line number. */
const SENTENCES = [
  [/^any of (.+?) could be (the \w+); the columns are .*/, "Any of $1 could be $2. Check our guess below"],
  [/^no heading says which column is (the \w+).*/, "No heading says which column is $1. Check our guess below"],
  [/^(there are )?two columns (are )?called.*/, "Two columns have the same heading. Check our guess below"],
  [/^(map names|only the columns that map names).*/, "Check below what each column is"],
  [
    /^unknown column (".*"); if it is (\w+),.*/,
    "The heading $1 looks like a slip for “$2”. Say below what it is, or leave it out",
  ],
  [/^\w+ (".*") could be (.+), and nothing else in the column.*/, "$1 could be $2. Which is it?"],
  [
    /^\w+ (".*") has (.+), but \w+=\w+ was given.*/,
    "$1 has $2, unlike what you chose. Change your answer, or the cell",
  ],
  [
    /^\w+ (".*") is a time; only a board.*/,
    "$1 is a time, and this board shows other scores. Choose another column, or change the board’s format in Settings",
  ],
  [/^the text is not UTF-8.*/, "The file does not say how its letters are stored. Which kind of language is it in?"],
  [
    /^the text is not in the encoding given.*/,
    "The letters cannot be read in that way. Choose another, or save the file as an Excel workbook",
  ],
  [
    /^the file's ranks run against.* with a (\w+) score.*/,
    "In this file a $1 score wins, and on this board it loses. Change “Who leads” in Settings, or go on as it is",
  ],
  [/^(.*), and no other row has a score.*/, "No row has a score. Choose another column for the scores"],
  [
    /^the name (".*") fits the players.*/,
    "Two players on the board are called $1. Rename one under Players, or choose a column of players’ ids",
  ],
  [
    /^the file has a rank column, as an export does.*/,
    "This looks like a whole table of standings, and the board has scores already. What should happen to them?",
  ],
  [
    /^the file is a backup of a whole board.*/,
    "This is a backup of a whole board, and this board is not empty. It can be restored only in place of what is here",
  ],
  [
    /^the file is a backup of a board's scores.*/,
    "This is a backup, which has scores but no settings. Make a board with the same settings, and import it there",
  ],
  [
    /^import ".*" had these very scores.*/,
    "An earlier import had exactly these scores. Are they new results all the same?",
  ],
  [
    /^import ".*" is unfinished, at.*/,
    "An earlier import is unfinished, and may hold the same scores. To finish it, choose its file again",
  ],
  [
    /^import ".*" is unfinished, and a name.*/,
    "This import cannot be finished, because a player has been renamed since. Undo it, and import the file again",
  ],
  [/^import ".*" was of other rows.*/, "This is not the file of the unfinished import"],
  [/^this file was already imported, in whole or in part.*/, "This file was imported before, and read in another way"],
  [
    /^this file was already imported, as.*/,
    "This file has been imported too, so it cannot replace the other. Undo the one that should not count",
  ],
  [/^the board has no import .*/, "That import has been undone or replaced already"],
  [/^a preview takes up to.*/, "One player has too many rows to check at once. Import the file in parts"],
  [
    /^the file has over (\d+) different names.*/,
    "The file has over $1 different names. Import it in parts, or choose a column of players’ ids",
  ],
  [
    /^\w+(?: must be a whole number here, not)? (\S+) (?:\(see|has more than .* decimals;).*/,
    "$1 has more decimals than this board keeps. Raise them in Settings, and choose the file again",
  ],
  [
    /^this row would come ahead of line (\d+).*/,
    "This row would beat line $1, which the file ranks first. Check that the column has whole results written in one way, and no gaps behind the winner",
  ],
  [/^(the row is .*), map its column to player$/, "$1, set its column to “Player’s id or number”"],
  [
    /^\w+ (".*") looks like a time, in a column of points.*/,
    "$1 looks like a time, in a column of points. If these are times, use the columns as they are",
  ],
  [/^(the right answer .*); say which with answers=.*/, "$1. Choose how the file gives it"],
  [/^(the file needs a row of headings.*) with sheet=$/, "$1"],
  [/^the file is empty.*/, "There is nothing in this file or sheet"],
  [/^at (".*)/, "$1"],
];

/** Text in quotes, which may come from the file, or else a cure that names a parameter. */
const QUOTED_OR_CURE = /("(?:[^"\\]|\\.)*")|; [^;"]*\w=\w[^;]*/g;

/** @param {Refusal | Outage} error */
export function explainFile(error) {
  if (error.code === "history_required") return "A backup can be restored only to a board that keeps every score.";
  // The page has a list of the sheets, so a mention of them is dropped.
  const [, line, message = ""] = /^(?:line (\d+): )?(.*?)(?:\. Or give sheet=.*)?$/s.exec(error.message) ?? [];
  const [pattern, replacement = ""] = SENTENCES.find(([one]) => one.test(message)) ?? [];
  const plain = pattern
    ? asSentence(message.replace(pattern, replacement))
    : explain(new Refusal(error.code, message.replace(QUOTED_OR_CURE, "$1")));
  return line && !ABOUT_COLUMNS.test(message) ? `Line ${line}: ${plain}` : plain;
}

/** @param {Import} earlier */
export const dateOf = ({ started_at }) => formatInstant(Date.parse(started_at));
