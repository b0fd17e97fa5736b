// Who is playing: the player of the link's token, or else the guest who joined in this browser.

import { checkToken, Client } from "../../client.js";
import { urlToken } from "../link.js";
import { field, FieldRefusal, form, input, note, panel, submit } from "../ui/form.js";
import { storageItem } from "../ui/storage.js";
import { board } from "./live.js";

/** @typedef {{token: string, player: string, name: string, isGuest?: boolean}} Identity */

const guest = storageItem("localStorage", `guest.${board}`);

/**
 * Reads the player from a token's claims, without verifying it. Returns undefined if the token names no player.
 * @param {string | undefined} token
 * @returns {Identity | undefined}
 */
function identityOf(token = "") {
  try {
    const base64 = (checkToken(token)?.split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/");
    const { sub, name } = JSON.parse(new TextDecoder().decode(Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))));
    return sub ? { token, player: `${sub}`, name: `${name || sub}` } : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the guest whom this browser's tabs share, if any. */
export function storedGuest() {
  const identity = identityOf(guest.get());
  return identity && { ...identity, isGuest: true };
}

/** @returns {Identity | undefined} */
export const knownIdentity = () => identityOf(urlToken) ?? storedGuest();

/**
 * Adds a player to the host's lobby. It is safe to repeat.
 * @param {Identity} identity
 * @returns {Promise<{name?: string}>}
 */
export function enterLobby({ token, player }) {
  return new Client({ token }).call("PUT", ["boards", board, "quiz", "lobby", player]);
}

/** @param {Identity} identity */
export function forget({ token }) {
  if (token === guest.get()) guest.set(undefined);
  const url = new URL(location.href);
  url.searchParams.delete("token");
  history.replaceState(null, "", url);
}

/**
 * @param {string} reason Why a name is asked for.
 * @param {(identity: Identity) => void} onJoin
 */
export function joinPanel(reason, onJoin) {
  const name = input("", { required: "", maxlength: "100", autocomplete: "nickname", enterkeyhint: "go" });
  /** @type {Identity | undefined} Kept after a failure, so that trying again does not leave a second name in the lobby. */
  let admitted;
  const join = async () => {
    const typed = name.value.replace(/\s+/g, " ").trim();
    if (!typed) throw new FieldRefusal(name, "Type your name first.");
    const other = storedGuest(); // A tab that was asleep may have missed another's joining.
    if (other) return onJoin(other);
    if (admitted?.name !== typed) admitted = { ...(await new Client().join(board, typed)), isGuest: true };
    await enterLobby(admitted);
    guest.set(admitted.token);
    onJoin(admitted);
  };
  const node = panel("Join in", note(reason), form(join, field("Your name", name), submit("Join")));
  node.classList.add("join");
  return node;
}
