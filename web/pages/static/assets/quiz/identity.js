// Who is playing: the player of the link's token, or else the guest who joined in this browser.

import { Client } from "../../client.js";
import { checkToken } from "../client/client.js";
import { urlToken } from "../link.js";
import { field, form, input, note, panel, submit } from "../ui/form.js";
import { storageItem } from "../ui/storage.js";
import { board } from "./live.js";

/** @typedef {{token: string, player: string, name: string}} Identity */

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

export const knownIdentity = () => identityOf(urlToken) ?? identityOf(guest.get());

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
  const join = async () => {
    const joined = await new Client().join(board, name.value);
    guest.set(joined.token);
    onJoin(joined);
  };
  const node = panel("Join in", note(reason), form(join, field("Your name", name), submit("Join")));
  node.classList.add("join");
  return node;
}
