// The page on a player's phone. The player joins, then plays until they leave or their token is rejected.

/** @import { Identity } from "./identity.js" */
import { Client, Refusal } from "../../client.js";
import { askToConfirm } from "../ui/dialog.js";
import { byId, element, setText, showTitle } from "../ui/dom.js";
import { button, note, panel } from "../ui/form.js";
import { displayName } from "../ui/format.js";
import { Game } from "./game.js";
import { forget, joinPanel, knownIdentity, storedGuest } from "./identity.js";
import { board } from "./live.js";

const shownName = element("bdi");
const who = element("p", { hidden: "" }, "Playing as ", element("b", {}, shownName));

/** @type {{me: Identity, game: Game} | undefined} */
let playing;

/** @param {Identity} me */
function play(me) {
  /** @param {string} [reason] */
  const quit = (reason) => {
    forget(me);
    const other = storedGuest();
    if (other) play(other);
    else void askName(reason);
  };
  const leave = async () => {
    const consequence = "Your points stay on the board. If you join again, you start afresh as a new player.";
    if (await askToConfirm("Leave the quiz?", consequence, "Leave")) quit();
  };
  /** @param {string | undefined} name */
  const onName = (name) => {
    setText(shownName, displayName({ player: me.player, name }));
    who.hidden = false;
  };
  playing?.game.stop();
  who.hidden = true; // The token may have a name that the host has changed.
  const game = new Game(me, { onName, onRemoved: quit });
  playing = { me, game };
  byId("controls").replaceChildren(game.status, button("Leave", leave));
  byId("main").replaceChildren(...game.elements);
}

/** Follows another tab's joining or leaving, so that one browser is one player. */
function followOtherTabs() {
  const guest = storedGuest();
  if (guest?.token === playing?.me.token || (playing && !playing.me.isGuest)) return;
  if (guest) play(guest);
  else void askName();
}

async function askName(reason = "Everyone will see this name on the board.") {
  const joining = joinPanel(reason, play);
  playing?.game.stop();
  playing = undefined;
  who.hidden = true;
  byId("controls").replaceChildren();
  byId("main").replaceChildren(joining);
  joining.querySelector("input")?.focus();
  try {
    const { title, guests } = await new Client().settings(board);
    showTitle(title);
    if (!guests) joining.replaceWith(panel("This board takes no guests", note("Ask its host for a link to play.")));
  } catch (error) {
    // Keep the form: a private board may still take guests, and the form reports an outage itself.
    if (!(error instanceof Refusal) || error.code === "unauthorized") return;
    joining.replaceWith(panel("No such quiz", note("Check the link with the host, and load it again.")));
  }
}

byId("heading").append(who);
addEventListener("storage", followOtherTabs);
const known = knownIdentity();
if (known) play(known);
else await askName();
