// Finds players by name, and lets the viewer say which one they are. Its styles are in finder.css.

/** @import { Client, Entry } from "../../client.js" */
/** @import { BoardState } from "../element.js" */
import { Refusal } from "../../client.js";
import { element, setText } from "./dom.js";
import { displayName, formatCount, formatInteger, nameAndTag, parseSearch } from "./format.js";
import { hasResult } from "./columns.js";
import { scoreFormatter } from "./score.js";

const TYPING_MS = 200;
const RETRY_MS = 1_000;
const MAX_FOUND = 50;
const MAX_NAME = 100;

export class Finder {
  #client;
  #onChoose;
  /** @type {BoardState | undefined} */
  #shown;
  #scope = "";
  #timer = 0;
  /** Counts the searches, so that the reply to an earlier one is dropped. */
  #searches = 0;

  #input = element("input", {
    type: "search",
    placeholder: "Find a name",
    "aria-label": "Find a name",
    maxlength: `${MAX_NAME}`,
    autocomplete: "off",
    spellcheck: "false",
  });
  #forget = element("button", { type: "button", hidden: "" }, "Not me");
  #note = element("p", { "aria-live": "polite" });
  #list = element("ul", { "aria-label": "Players found" });

  element = element(
    "div",
    { class: "finder", part: "search", role: "search", hidden: "" },
    this.#input,
    this.#forget,
    element("div", { class: "found" }, this.#note, this.#list),
  );

  /**
   * @param {Client} client
   * @param {(player: string | undefined) => void} onChoose
   */
  constructor(client, onChoose) {
    this.#client = client;
    this.#onChoose = onChoose;
    this.#input.oninput = () => this.#searchSoon();
    this.element.onkeydown = ({ key }) => {
      if (key === "Escape") this.#finish(this.#input);
    };
    this.#forget.onclick = () => {
      onChoose(undefined);
      this.#finish(this.#input);
    };
  }

  /**
   * @param {BoardState | undefined} shown Without one, the finder hides.
   * @param {boolean} canForget Whether the viewer has said who they are.
   */
  show(shown, canForget) {
    this.#shown = shown;
    this.#forget.hidden = !canForget;
    const hasPlayers = shown?.standings ? shown.standings.total + (shown.unranked ?? 0) > 0 : !this.element.hidden;
    const isInUse = canForget || this.#input.value !== "";
    this.element.hidden = !shown?.settings || Boolean(shown.refusal) || !(hasPlayers || isInUse);
    const scope = this.element.hidden ? "" : JSON.stringify([shown?.board, shown?.table, shown?.standings?.period]);
    if (scope === this.#scope) return;
    this.#scope = scope;
    this.#list.replaceChildren();
    this.#searchSoon();
  }

  /** @param {HTMLElement} focused */
  #finish(focused) {
    this.#input.value = "";
    this.#searchSoon();
    focused.hidden = false;
    focused.focus({ preventScroll: true });
  }

  #searchSoon() {
    clearTimeout(this.#timer);
    const search = ++this.#searches;
    const text = this.element.hidden ? "" : this.#input.value.trim();
    setText(this.#note, text && "Searching…");
    if (text) this.#timer = setTimeout(() => this.#search(text, search), TYPING_MS);
    else this.#list.replaceChildren();
  }

  /**
   * @param {string} text
   * @param {number} search
   */
  async #search(text, search) {
    const { name, fits } = parseSearch(text);
    const query = { ...this.#shown?.table, name, limit: MAX_FOUND };
    /** @type {{entries: Entry[], partial?: boolean, settling?: boolean, failed?: boolean}} */
    const { entries, partial, settling, failed } = await this.#client
      .call("GET", ["boards", this.#shown?.board ?? "", "players"], { query })
      // The server refuses a text that cannot be a name, so nobody has it.
      .catch((error) => ({ entries: [], failed: !(error instanceof Refusal && error.code === "invalid_request") }));
    if (search !== this.#searches) return;

    const found = entries.filter(fits);
    const formatScore = scoreFormatter(this.#shown?.settings);
    // A decayed score of this moment cannot be compared with the rows, which are of an earlier one.
    const scoreOf = (/** @type {Entry} */ entry) =>
      hasResult(entry) && !this.#shown?.standings?.as_of ? formatScore(entry.exactScore) : "";
    this.#list.replaceChildren(...found.map((entry) => this.#item(entry, scoreOf(entry))));
    if (failed) setText(this.#note, "The search did not get through. Trying again…");
    else if (settling) setText(this.#note, "Still searching…");
    else if (partial || entries.length === MAX_FOUND) setText(this.#note, "There are more. Type more of the name.");
    else setText(this.#note, found.length ? `${formatCount(found.length, "player")} found` : "Nobody here has that name.");
    if (failed || settling) this.#timer = setTimeout(() => this.#search(text, search), RETRY_MS);
  }

  /**
   * @param {Entry} entry
   * @param {string} score
   */
  #item(entry, score) {
    const { name, tag } = nameAndTag(entry);
    const choose = element("button", { type: "button", "aria-label": `This is me: ${displayName(entry)}` }, "This is me");
    choose.onclick = () => {
      this.#onChoose(entry.player);
      this.#finish(this.#forget);
    };
    const who = [element("bdi", {}, name), " ", element("span", { class: "guest-tag" }, tag)];
    return element(
      "li",
      { "data-rank": `${entry.rank}` },
      element("span", { class: "who" }, ...who),
      element("small", {}, element("span", { class: "badge" }, entry.rank ? formatInteger(entry.rank) : "–"), entry.status ?? score),
      choose,
    );
  }
}
