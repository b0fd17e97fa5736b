// The dialogs that make a key: for a program, or inside a link to one of a board's pages.

/** @import { Client } from "../../client.js" */
import { boardNameInput } from "../admin/boards.js";
import { linkWithKey } from "../admin/login.js";
import { copyFrom } from "../ui/clipboard.js";
import { openDialog } from "../ui/dialog.js";
import { element } from "../ui/dom.js";
import { actions, button, checkbox, field, FieldRefusal, form, input, note, Outcome, submit } from "../ui/form.js";
import { publicServer, suggestKeyName } from "./sharing.js";

/** @type {Record<string, [label: string, hint: string]>} */
export const MAY = {
  read: ["Read", "See the standings. All of these but “Post” include it."],
  post: ["Post", "Send scores and files, and take back its own."],
  moderate: ["Moderate", "Change, hide and erase any player or score, and export them."],
  tokens: ["Make tokens", "Let others watch. With “Post”, also let players send their own scores."],
  manage: ["Manage", "Change settings and questions, and make or reset boards."],
};

/** @typedef {{title: string, role: string, page: string, may: string[], about: string}} LinkKind */

/** @type {LinkKind[]} */
export const LINKS = [
  {
    title: "Link for a scorekeeper",
    role: "scorekeeper",
    page: "score",
    may: ["read", "post"],
    about: "Whoever has it can see this board, enter scores, and undo those that were entered through it.",
  },
  {
    title: "Link for a quiz’s host",
    role: "host",
    page: "host",
    may: ["manage", "moderate", "tokens"],
    about: "Whoever has it can run a quiz on this board, see the answers, erase players, change its settings and reset it.",
  },
];

/**
 * Opens a dialog whose form makes a key, and then shows the text that `share` makes of it.
 * @param {Client} admin
 * @param {{title: string, name?: string, noun: string, fields: (Node | string)[], after?: Node | string}} parts
 * @param {() => {boards: string[], may: string[]}} scope
 * @param {(key: string) => string} share
 * @param {() => unknown} onMade
 */
function openKeyDialog(admin, { title, name: suggested = "", noun, fields, after = "" }, scope, share, onMade) {
  const name = Object.assign(boardNameInput(), { value: suggested, autofocus: true });

  async function make() {
    const body = { name: name.value, ...scope() };
    const { key } = await admin.call("POST", ["keys"], { body }).catch((error) => {
      throw error.code === "key_exists" ? new FieldRefusal(name, "Another key has this name.") : error;
    });
    const text = element("textarea", { readonly: "", rows: "3", class: "code", spellcheck: "false" }, share(key));
    const outcome = new Outcome();
    const copy = button(`Copy the ${noun}`, () => outcome.run(() => copyFrom(text, noun, "Keep it secret.")), {
      class: "primary",
    });
    const shown = field(`The ${noun}`, text, "It is shown only now. If it is lost, withdraw it and make another.");
    content.replaceWith(element("div", { class: "stack" }, shown, after, actions(copy), outcome.element));
    copy.focus();
    onMade();
  }

  const nameField = field("Name", name, "The list of keys and the audit log show it.");
  const content = form(make, nameField, ...fields, actions(submit(`Make the ${noun}`)));
  openDialog(title, content);
}

/**
 * @param {Client} admin
 * @param {string | undefined} board
 * @param {() => unknown} onMade
 */
export function newKey(admin, board, onMade) {
  const boards = input(board, { required: "", autocapitalize: "off", spellcheck: "false" });
  const choices = Object.entries(MAY).map(([word, text]) => ({ word, text, box: checkbox(word === "post") }));

  function scope() {
    const may = choices.filter(({ box }) => box.checked).map(({ word }) => word);
    if (may.length === 0) throw new FieldRefusal(choices[0]?.box ?? boards, "Tick at least one thing that it may do.");
    return { boards: boards.value.split(/[\s,]+/).filter(Boolean), may };
  }

  const fields = [
    field("Boards", boards, "Short names, with commas between. End one with * for every board that starts so, or give only * for all."),
    ...choices.map(({ text: [label, hint], box }) => field(label, box, hint)),
  ];
  openKeyDialog(admin, { title: "New key", noun: "key", fields }, scope, (key) => key, onMade);
}

/**
 * @param {Client} admin
 * @param {string} board
 * @param {LinkKind} kind
 * @param {() => unknown} onMade
 */
export async function newLink(admin, board, { title, role, page, may, about }, onMade) {
  const { server, warning } = await publicServer(admin, "Other devices cannot open it yet");
  openKeyDialog(
    admin,
    { title, name: suggestKeyName(role, board), noun: "link", fields: [note(about)], after: warning },
    () => ({ boards: [board], may }),
    (key) => linkWithKey(new URL(`b/${board}/${page}`, server), key),
    onMade,
  );
}
