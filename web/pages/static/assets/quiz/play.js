// The page on a player's phone. The player joins, then plays until they leave or their token is rejected.

/** @import { Identity } from "./identity.js" */
import { Client, Refusal } from "../../client.js";
import { askToConfirm } from "../ui/dialog.js";
import { byId, element, showTitle } from "../ui/dom.js";
import { button, note, panel } from "../ui/form.js";
import { displayName } from "../ui/format.js";
import { Game } from "./game.js";
import { forget, joinPanel, knownIdentity } from "./identity.js";
import { board } from "./live.js";

const who = element("p");

/** @param {Identity} me */
function play(me) {
  /** @param {string} [reason] */
  const quit = (reason) => {
    game.stop();
    forget(me);
    void askName(reason);
  };
  const leave = async () => {
    const consequence = "Your points stay on the board. If you join again, you start afresh as a new player.";
    if (await askToConfirm("Leave the quiz?", consequence, "Leave")) quit();
  };
  const game = new Game(me, () => quit("Your place in this quiz has run out. Join again to carry on."));
  who.replaceChildren("Playing as ", element("b", {}, element("bdi", {}, displayName(me))));
  byId("controls").replaceChildren(game.status, button("Leave", leave));
  byId("main").replaceChildren(...game.elements);
}

async function askName(reason = "Everyone will see this name on the board.") {
  const joining = joinPanel(reason, play);
  who.replaceChildren();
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
const known = knownIdentity();
if (known) play(known);
else await askName();
