// The entries made on this device, with what became of each and what can still be done about it.

/** @import { Settings } from "../../client.js" */
/** @import { Entry, Outbox } from "./outbox.js" */
import { askToConfirm } from "../ui/dialog.js";
import { element, setText } from "../ui/dom.js";
import { exactText } from "../ui/exact-json.js";
import { actions, button, itemText, note, panel } from "../ui/form.js";
import { displayName, formatInstant, formatInteger } from "../ui/format.js";
import { isPending } from "./outbox.js";
import { describeLine, describeRow } from "./wording.js";

const MAY_HAVE_COUNTED = "An earlier try may have counted, so look at the board first.";

/** @param {Entry} entry */
function stateOf(entry) {
  if (entry.undo && isPending(entry)) return "Waiting to undo";
  if (entry.state === "refused" && entry.triedAt) return "Not confirmed";
  return { waiting: "Waiting", refused: "Not counted", counted: "Counted", undone: "Undone" }[entry.state];
}

/** @param {Entry} entry */
function remarkOn({ state, reason, triedAt, rows }) {
  if (state === "refused") return triedAt ? `${reason} ${MAY_HAVE_COUNTED}` : reason;
  if (state === "undone" && rows?.some((row) => row.final)) return "Results that were already final stay as they were.";
  return reason && `It could not be undone. ${reason}`;
}

/** @param {number} count */
const formatEntries = (count) => (count === 1 ? "1 entry" : `${formatInteger(count)} entries`);

export class EntryList {
  #outbox;
  #onFix;
  #summary = element("p", { class: "outcome", role: "status", "data-kind": "warning" });
  #list = element("ul", { class: "entries", "aria-label": "Entries", "aria-live": "polite" });
  #empty = note("What you enter on this device shows here, with each player’s new rank.");
  #noUndo = note("This board does not keep every score, so entries cannot be undone. An admin can correct a total.");
  /** @type {Map<string, {item: HTMLElement, content?: string}>} By the entry's id. */
  #drawn = new Map();

  element = panel("Entries", this.#summary, this.#list, this.#empty, this.#noUndo);

  /**
   * @param {Outbox} outbox
   * @param {(entry: Entry) => void} onFix
   */
  constructor(outbox, onFix) {
    this.#outbox = outbox;
    this.#onFix = onFix;
  }

  /**
   * Lists the refused entries and then the others, newest first.
   * @param {Settings} settings
   * @param {boolean} stalled The server does not answer.
   */
  draw(settings, stalled) {
    const entries = this.#outbox.list().reverse();
    const refused = entries.filter(({ state }) => state === "refused");
    const pending = entries.filter(isPending).length;
    const sentences = [
      refused.length > 0 && `Fix or drop ${formatEntries(refused.length)}.`,
      stalled && pending > 0 && `No connection. ${formatEntries(pending)} will be sent when it is back.`,
      this.#outbox.atRisk && "This browser cannot store entries, so keep the page open.",
    ];
    setText(this.#summary, sentences.filter(Boolean).join(" "));
    this.#empty.hidden = entries.length > 0;
    this.#noUndo.hidden = settings.history === "all";

    for (const [id, { item }] of this.#drawn) {
      if (entries.some((entry) => entry.id === id)) continue;
      if (item.contains(document.activeElement)) this.element.querySelector("h2")?.focus();
      item.remove();
      this.#drawn.delete(id);
    }
    for (const [i, entry] of [...new Set([...refused, ...entries])].entries()) {
      const item = this.#item(settings, entry);
      if (this.#list.children[i] !== item) this.#list.insertBefore(item, this.#list.children[i] ?? null);
    }
  }

  /** @param {string} id */
  reveal(id) {
    const item = this.#drawn.get(id)?.item;
    item?.focus({ preventScroll: true });
    item?.scrollIntoView({ block: "nearest" });
  }

  /**
   * Returns an entry's element, which is redrawn only if it would differ.
   * @param {Settings} settings
   * @param {Entry} entry
   */
  #item(settings, entry) {
    const { item, content: before } = this.#drawn.get(entry.id) ?? { item: element("li", { tabindex: "-1" }) };
    const content = exactText([{ ...entry, triedAt: undefined }, settings]);
    this.#drawn.set(entry.id, { item, content });
    if (content === before) return item;

    const lines = entry.lines.map((line, i) => {
      const row = entry.rows?.[i];
      const name = itemText(element("bdi", {}, displayName(line.person)), row && describeRow(settings, row));
      return element("div", { class: "line" }, name, element("b", {}, describeLine(settings, line, entry.lines)));
    });
    const state = itemText(element("strong", {}, stateOf(entry)), formatInstant(entry.date ?? entry.enteredAt));
    const remark = remarkOn(entry);
    const hadFocus = item.contains(document.activeElement);
    item.dataset.state = isPending(entry) ? "waiting" : entry.state;
    const footer = actions(state, ...this.#buttons(settings, entry));
    item.replaceChildren(...lines, remark ? element("p", {}, remark) : "", footer);
    if (hadFocus) this.reveal(entry.id);
    return item;
  }

  /**
   * @param {Settings} settings
   * @param {Entry} entry
   */
  #buttons({ history }, entry) {
    if (entry.undo || entry.state === "undone") return [];
    const drop = button("Drop", () => this.#drop(entry));
    if (entry.state === "refused") return [button("Fix", () => this.#onFix(entry)), drop];
    if (history === "all") return [button("Undo", () => this.#undo(entry))];
    return entry.state === "waiting" ? [drop] : [];
  }

  /**
   * An entry that may be on its way is sent and then struck. Striking it alone would let a slow try count afterwards.
   * @param {Entry} seen
   */
  async #undo(seen) {
    const names = new Intl.ListFormat("en-GB").format(seen.lines.map(({ person }) => displayName(person)));
    if (!(await askToConfirm("Undo this entry?", `It will not count for ${names}.`, "Undo"))) return;
    // It may have been sent while the question was open.
    const entry = this.#outbox.list().find(({ id }) => id === seen.id);
    if (entry?.triedAt) this.#outbox.update(entry, { undo: true, reason: undefined });
    else if (entry) this.#outbox.drop(entry);
  }

  /** @param {Entry} seen */
  async #drop(seen) {
    const wasTried = () => Boolean(this.#outbox.current(seen)?.triedAt);
    const warned = wasTried();
    const consequence = warned
      ? "It may already have reached the board. If so, it still counts."
      : "It has not counted, and will not be sent.";
    if (!(await askToConfirm("Drop this entry?", consequence, "Drop"))) return;
    // If it was sent while the question was open, the question is now another.
    if (wasTried() && !warned) await this.#drop(seen);
    else this.#outbox.drop(seen);
  }
}
