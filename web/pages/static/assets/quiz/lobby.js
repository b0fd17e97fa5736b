// Who has joined. The room sees only the count, until the host chooses to show the names.

/** @import { Client } from "../../client.js" */
import { noTimeout } from "../admin/boards.js";
import { askToConfirm, openDialog } from "../ui/dialog.js";
import { element, setText } from "../ui/dom.js";
import { actions, button, field, form, input, itemText, note, Outcome, panel, submit } from "../ui/form.js";
import { displayName, formatInteger, formatPlayers } from "../ui/format.js";
import { callBoard } from "./host-api.js";

/** @typedef {{player: string, name?: string, hidden?: boolean}} Member */

const POLL_MS = 1_000;
const MAX_LISTED = 1000;

export class Lobby {
  #admin;
  #loads = 0;
  /** @type {Map<string, HTMLElement>} By each member's JSON, so that a row that has not changed keeps the focus. */
  #rows = new Map();
  #showsNames = false;

  #roomCount = element("h2", { "aria-live": "polite" });
  #names = element("ul", { class: "names", "aria-label": "Who has joined", hidden: "" });
  #toggle = button("", () => this.showNames(!this.#showsNames));
  #count = element("p", { "aria-live": "polite" });
  #list = element("ul", { class: "list lobby-list", "aria-label": "Lobby" });
  #outcome = new Outcome();

  /** For the projector. */
  room = element(
    "section",
    { class: "panel lobby" },
    this.#roomCount,
    actions(element("a", { class: "button", href: "#lobby" }, "Check the names"), this.#toggle),
    this.#names,
  );

  /** For the host's eyes. */
  panel = panel(
    "Lobby",
    note("Check the names here before the room sees them. This page also works on your phone."),
    this.#count,
    this.#outcome.element,
    this.#list,
  );

  /** @param {Client} admin */
  constructor(admin) {
    this.#admin = admin;
    this.showNames(false);
    void this.#poll();
  }

  /** @param {boolean} shown */
  showNames(shown) {
    this.#showsNames = shown;
    this.#names.hidden = !shown;
    this.#names.replaceChildren();
    setText(this.#toggle, shown ? "Hide the names" : "Show the names to the room");
    void this.load();
  }

  async #poll() {
    for (;;) {
      if (!document.hidden && (this.room.offsetParent || this.panel.offsetParent)) await this.load();
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  async load() {
    const load = ++this.#loads;
    const query = { limit: this.#showsNames || this.panel.offsetParent ? MAX_LISTED : 1 };
    /** @type {{total: number, players: Member[]} | undefined} */
    const lobby = await callBoard(this.#admin, "GET", ["quiz", "lobby"], { query }).catch(() => undefined);
    if (!lobby || load !== this.#loads) return; // The status shows outages.
    const { total, players } = lobby;
    const joined = total ? `${formatPlayers(total)} joined` : "Nobody has joined yet";
    setText(this.#roomCount, joined);
    if (query.limit === 1) return;
    const listed = total > players.length ? `These are the newest ${formatInteger(players.length)}.` : "";
    setText(this.#count, `${joined}. ${listed}`.trim());
    const visible = this.#showsNames ? players.filter(({ hidden }) => !hidden) : [];
    this.#names.replaceChildren(...visible.map((member) => element("li", {}, element("bdi", {}, displayName(member)))));
    this.#drawList(players.toReversed()); // Newcomers go last, so that no button moves under the pointer.
  }

  /** @param {Member[]} members */
  #drawList(members) {
    const known = this.#rows;
    this.#rows = new Map(
      members.map((member) => [JSON.stringify(member), known.get(JSON.stringify(member)) ?? this.#row(member)]),
    );
    for (const [key, row] of known) if (!this.#rows.has(key)) row.remove();
    for (const [index, row] of [...this.#rows.values()].entries()) {
      const there = this.#list.children[index] ?? null;
      if (there !== row) this.#list.insertBefore(row, there);
    }
  }

  /** @param {Member} member */
  #row(member) {
    const label = displayName(member);
    const remove = () => this.#outcome.run(() => this.#remove(member));
    return element(
      "li",
      {},
      itemText(element("bdi", {}, label), member.hidden && "Hidden"),
      button("Rename", () => this.#rename(member), { "aria-label": `Rename ${label}` }),
      button("Remove", remove, { class: "danger", "aria-label": `Remove ${label}` }),
    );
  }

  /** @param {Member} member */
  #rename(member) {
    const name = input(member.name, { required: "", maxlength: "100", autofocus: "" });
    const save = async () => {
      const body = { name: name.value.replace(/\s+/g, " ").trim() };
      await callBoard(this.#admin, "PATCH", ["players", member.player], { body });
      dialog.close();
      await this.#changed();
      this.#outcome.show("Renamed.");
    };
    const dialog = openDialog("Rename the player", form(save, field("Name", name), actions(submit("Rename"))));
    name.select();
  }

  /** @param {Member} member */
  async #remove(member) {
    const consequence = "Their name, answers and points go for good. Their phone asks them to join again.";
    if (!(await askToConfirm(`Remove ${displayName(member)}?`, consequence, "Remove"))) return "";
    await callBoard(this.#admin, "DELETE", ["players", member.player], noTimeout());
    await this.#changed();
    return "Removed.";
  }

  #changed() {
    this.panel.querySelector("h2")?.focus({ preventScroll: true }); // The row that had the focus is about to go.
    return this.load();
  }
}
