// Asks for a key. The key is stored for this tab only, and never appears in a URL or in the page's text.

import { Client, Refusal } from "../../client.js";
import { byId, element } from "../ui/dom.js";
import { button, field, form, input, note, panel, submit } from "../ui/form.js";
import { storageItem } from "../ui/storage.js";

/** @typedef {ReturnType<typeof storageItem>} StorageItem */

/**
 * @typedef {object} KeyKind
 * @property {string} label
 * @property {string} wrong What to say of any other key.
 * @property {(Node | string)[]} help Where to get one.
 * @property {string[]} probe The path of a read that only such a key may make.
 * @property {StorageItem} stored
 */

const adminKey = storageItem("sessionStorage", "admin-key");
const writeKey = storageItem("sessionStorage", "write-key");

/**
 * @param {string} key
 * @param {KeyKind} kind
 */
async function verify(key, kind) {
  const wrong = new Refusal("unauthorized", kind.wrong);
  if (!/^[ -~]+$/.test(key)) throw wrong; // It could not be sent in a header.
  try {
    // The server checks the key before it looks for the board.
    await new Client({ token: key }).call("GET", kind.probe);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.code !== "board_not_found") throw wrong;
  }
}

/**
 * @param {KeyKind} kind
 * @returns {Promise<string>}
 */
function promptForKey(kind) {
  const keyInput = input("", { type: "password", required: "" });
  return new Promise((resolve) => {
    const accept = async () => {
      // People paste the whole line that `rankcast keys` prints.
      const key =
        keyInput.value
          .trim()
          .replace(/^RANKCAST_(ADMIN|WRITE)_KEY=/, "")
          .split(/[\s,]/)[0] ?? "";
      await verify(key, kind);
      kind.stored.set(key);
      resolve(key);
    };
    const help = note(...kind.help, " Only this tab keeps it.");
    const login = panel("Unlock", form(accept, field(kind.label, keyInput), help, submit("Unlock")));
    login.classList.add("login");
    byId("main").replaceChildren(login);
    keyInput.focus();
  });
}

/**
 * Returns a client that uses the key, and adds a Lock button. A 401 locks the page too.
 * @param {string} token
 * @param {StorageItem[]} [fetched]
 */
function openWith(token, fetched = []) {
  /** Forgets the keys, and reloads the page to clear the data that it fetched. */
  function lock() {
    for (const item of [adminKey, writeKey, ...fetched]) item.set(undefined);
    location.reload();
    return undefined;
  }
  byId("main").replaceChildren();
  byId("controls").append(button("Lock", lock));
  return new Client({ token, refreshToken: lock });
}

/** Asks for the admin key if none is stored, and returns a client that uses it. */
export async function unlock() {
  /** @type {KeyKind} */
  const kind = {
    label: "Admin key",
    wrong: "That is not the admin key.",
    help: ["The command ", element("code", {}, "rankcast keys"), " prints it."],
    probe: ["boards", "-", "questions"],
    stored: adminKey,
  };
  return openWith(adminKey.get() ?? (await promptForKey(kind)));
}

/**
 * As `unlock`, for any key that may post a board's scores. It uses the admin key if the tab has that.
 * @param {string} board
 * @param {StorageItem[]} fetched Where the page stores what it reads with the key. Locking clears them.
 */
export async function unlockToWrite(board, fetched) {
  /** @type {KeyKind} */
  const kind = {
    label: "Key",
    wrong: "That key cannot enter scores on this board.",
    help: ["Ask whoever runs the board for its write key."],
    probe: ["boards", board, "hidden"],
    stored: writeKey,
  };
  return openWith(adminKey.get() ?? writeKey.get() ?? (await promptForKey(kind)), fetched);
}
