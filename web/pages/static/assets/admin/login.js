// Asks for the admin key. The key is stored for this tab only, and never appears in a URL or in the page's text.

import { Client, Refusal } from "../../client.js";
import { byId, element } from "../ui/dom.js";
import { button, field, form, input, note, panel, submit } from "../ui/form.js";
import { storageItem } from "../ui/storage.js";

const stored = storageItem("sessionStorage", "admin-key");

/** @param {string} key */
async function verify(key) {
  const wrong = new Refusal("unauthorized", "That is not the admin key.");
  if (!/^[ -~]+$/.test(key)) throw wrong; // It could not be sent in a header.
  try {
    // Only an admin may list questions, and the server checks the key before it looks for the board.
    await new Client({ token: key }).call("GET", ["boards", "-", "questions"]);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.code !== "board_not_found") throw wrong;
  }
}

/** @returns {Promise<string>} */
function promptForKey() {
  const keyInput = input("", { type: "password", required: "" });
  return new Promise((resolve) => {
    const accept = async () => {
      // People paste the whole line that `rankcast keys` prints.
      const key =
        keyInput.value
          .trim()
          .replace(/^RANKCAST_ADMIN_KEY=/, "")
          .split(/[\s,]/)[0] ?? "";
      await verify(key);
      stored.set(key);
      resolve(key);
    };
    const help = note("The command ", element("code", {}, "rankcast keys"), " prints it. Only this tab keeps it.");
    const login = panel("Unlock", form(accept, field("Admin key", keyInput), help, submit("Unlock")));
    login.classList.add("login");
    byId("main").replaceChildren(login);
    keyInput.focus();
  });
}

/** Forgets the key, and reloads the page to clear the data that it fetched. */
function lock() {
  stored.set(undefined);
  location.reload();
  return undefined;
}

/** Asks for the admin key if none is stored, and returns a client that uses it. A 401 locks the page again. */
export async function unlock() {
  const token = stored.get() ?? (await promptForKey());
  byId("main").replaceChildren();
  byId("controls").append(button("Lock", lock));
  return new Client({ token, refreshToken: lock });
}
