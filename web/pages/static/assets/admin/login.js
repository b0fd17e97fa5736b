// Gets a key from a link's fragment, which no server is sent, or else asks for one. It is stored for this tab only.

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
 * @property {(client: Client) => Promise<unknown>} probe A call that changes nothing, and that only such a key may make.
 * @property {StorageItem} stored
 */

const adminKey = storageItem("sessionStorage", "admin-key");
const writeKey = storageItem("sessionStorage", "write-key");
const linkKey = storageItem("sessionStorage", `link-key.${location.pathname}`);
const linkEnded = storageItem("sessionStorage", "link-ended");

const KEY_FRAGMENT = /^#key=([\w-]+)/;

/**
 * Returns a link that opens a page with a key.
 * @param {URL} page
 * @param {string} key
 */
export const linkWithKey = (page, key) => `${page}#key=${key}`;

/** Whether the page was opened by a link with a key, which is for this board alone. */
export let openedByLink = false;

/** Returns the key of the link that opened the page. It leaves the address bar, where a projector would show it. */
function takeLinkKey() {
  // Following a link to the page that is already open changes only the fragment.
  addEventListener("hashchange", (event) => {
    if (!KEY_FRAGMENT.test(location.hash)) return;
    event.stopImmediatePropagation();
    location.reload();
  });
  const [, given] = KEY_FRAGMENT.exec(location.hash) ?? [];
  if (given) {
    linkKey.set(given);
    history.replaceState(null, "", location.pathname + location.search);
  }
  const key = given ?? linkKey.get();
  openedByLink = Boolean(key);
  return key;
}

/**
 * @param {string} key
 * @param {KeyKind} kind
 */
async function verify(key, kind) {
  const wrong = new Refusal("unauthorized", kind.wrong);
  if (!/^[ -~]+$/.test(key)) throw wrong; // It could not be sent in a header.
  if (/^eyJ.*\..*\./.test(key)) throw wrong; // It is a token.
  try {
    // The server checks the key before it looks for the board.
    await kind.probe(new Client({ token: key }));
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
    const ended = "This link no longer works. Ask whoever sent it for a new one.";
    const warning = linkEnded.get() ? element("p", { class: "warning" }, ended) : "";
    linkEnded.set(undefined);
    const login = panel("Unlock", warning, form(accept, field(kind.label, keyInput), help, submit("Unlock")));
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
  function forget() {
    for (const item of [adminKey, writeKey, linkKey, ...fetched]) item.set(undefined);
  }
  /** Forgets the keys, and reloads the page to clear the data that it fetched. */
  function lock() {
    forget();
    addEventListener("pagehide", forget); // Until then, a late reply may store its data again.
    location.reload();
    return undefined;
  }
  function onRefused() {
    if (openedByLink) linkEnded.set("yes");
    return lock();
  }
  byId("main").replaceChildren();
  byId("controls").append(button("Lock", lock));
  return new Client({ token, refreshToken: onRefused });
}

/**
 * Asks for the admin key if none is stored, and returns a client that uses it.
 * @param {{byLink?: boolean}} [options] With `byLink`, a link's key comes first.
 */
export async function unlock({ byLink } = {}) {
  /** @type {KeyKind} */
  const kind = {
    label: "Admin key",
    wrong: "That is not the admin key.",
    help: ["The command ", element("code", {}, "rankcast keys"), " prints it."],
    probe: (client) => client.call("GET", ["audit"], { query: { limit: 1 } }),
    stored: adminKey,
  };
  return openWith((byLink ? takeLinkKey() : undefined) ?? adminKey.get() ?? (await promptForKey(kind)));
}

/**
 * As `unlock`, for any key that may read a board and post to it. It uses a link's key, or else the admin key, if the tab has one.
 * @param {string} board
 * @param {StorageItem[]} fetched Where the page stores what it reads with the key. Locking clears them.
 */
export async function unlockToWrite(board, fetched) {
  /** @type {KeyKind} */
  const kind = {
    label: "Key",
    wrong: "That key cannot enter scores on this board.",
    help: ["Ask whoever runs the board for a link or a key."],
    probe: (client) =>
      client.call("POST", ["boards", board, "scores", "batch"], { query: { previous: true }, body: { scores: [] } }),
    stored: writeKey,
  };
  return openWith(takeLinkKey() ?? adminKey.get() ?? writeKey.get() ?? (await promptForKey(kind)), fetched);
}
