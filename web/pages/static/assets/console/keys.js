// The scoped keys of one board or of all, with the ways to make and withdraw one.

/** @import { Client } from "../../client.js" */
import { askToConfirm } from "../ui/dialog.js";
import { element } from "../ui/dom.js";
import { actions, button, itemText, note, Outcome, panel } from "../ui/form.js";
import { formatInstant } from "../ui/format.js";
import { LINKS, MAY, newKey, newLink } from "./key-forms.js";

/** @typedef {{name: string, boards: string[], may: string[], last_used_at: string | null}} Key */

/**
 * @param {string} pattern
 * @param {string} board
 */
const matches = (pattern, board) => (pattern.endsWith("*") ? board.startsWith(pattern.slice(0, -1)) : pattern === board);

/**
 * @param {Client} admin
 * @param {string} [board] Without one, it lists every key.
 */
export async function keyPanels(admin, board) {
  const list = element("ul", { class: "list wrapping", "aria-label": "Keys" });
  const empty = note(board ? "No key is for this board yet." : "There are none yet.");
  const [outcome, linkOutcome] = [new Outcome(), new Outcome()];
  const add = button("New key", () => newKey(admin, board, changed), { class: board ? "" : "primary" });

  async function refresh() {
    /** @type {{keys: Key[]}} */
    const { keys } = await admin.call("GET", ["keys"]);
    const shown = keys.filter(({ boards }) => !board || boards.some((pattern) => matches(pattern, board)));
    list.replaceChildren(...shown.map(row));
    empty.hidden = shown.length > 0;
  }

  const changed = () => outcome.run(refresh);

  /** @param {Key} key */
  function row({ name, boards, may, last_used_at }) {
    const text = itemText(
      element("bdi", {}, name),
      may.map((word) => MAY[word]?.[0] ?? word).join(", "),
      boards.includes("*") ? "Every board" : boards.join(", "),
      last_used_at ? `Last used ${formatInstant(Date.parse(last_used_at))}` : "Never used",
    );
    const attributes = { class: "danger", "aria-label": `Withdraw ${name}` };
    return element("li", {}, text, button("Withdraw", () => outcome.run(() => withdraw(name)), attributes));
  }

  /** @param {string} name */
  async function withdraw(name) {
    const consequence = "Any program, link or embed that uses it stops working, on every board.";
    if (!(await askToConfirm(`Withdraw ${name}?`, consequence, "Withdraw"))) return;
    await admin.call("DELETE", ["keys", name]).catch((error) => error.code === "key_not_found" || Promise.reject(error));
    await refresh();
    add.focus(); // The row that had the focus is gone.
    return `Withdrew ${name}.`;
  }

  await refresh();
  const about = note("A key lets a program, a link or an embed do only some things, on some boards.");
  const keys = panel("Keys", about, empty, list, outcome.element, actions(add));
  if (!board) return [keys];
  const links = LINKS.map((kind, i) =>
    button(kind.title, () => linkOutcome.run(() => newLink(admin, board, kind, changed)), { class: i ? "" : "primary" }),
  );
  const aboutLinks = note("Each link opens one page of this board with no password, until you withdraw its key.");
  return [panel("Let someone help", aboutLinks, actions(...links), linkOutcome.element), keys];
}
