// <rankcast-board>: a live board for any page. Its attributes are all its state, and its styles are in element.css.

/** @import { Frame, View } from "../client.js" */
import { Client, Refusal } from "../client.js";
import { checkToken } from "./client/client.js";
import { messageFor } from "./messages.js";
import { element, setAttribute } from "./ui/dom.js";
import { Headline } from "./ui/headline.js";
import { Notice } from "./ui/notice.js";
import { Pager } from "./ui/pager.js";
import { Picker } from "./ui/picker.js";
import { scoreFormatter } from "./ui/score.js";
import { StandingsTable } from "./ui/standings.js";
import { OwnRank } from "./ui/own-rank.js";

/** @typedef {{window?: string, period?: string, segment?: string}} Table */
/** @typedef {View & {board: string, table: Table, paused: boolean}} BoardState What the element draws. */

/** The attributes that need a new socket when they change. */
const SUBSCRIPTION = ["board", "token", "window", "period", "segment", "limit", "me"];
const DEFAULT_LIMIT = 10;
const LIVE_LIMIT = 100;
const DEFAULT_TURN_S = 8;

export class BoardElement extends HTMLElement {
  static observedAttributes = [...SUBSCRIPTION, "paused", "controls", "bare", "hints", "fit", "turn", "tiebreak"];

  #headline = new Headline("h2", () => this.toggleAttribute("paused"));
  #header = element("div", { class: "header", part: "header" }, this.#headline.heading, this.#headline.controls);
  #picker = new Picker((table) => this.#pick(table));
  #table = new StandingsTable();
  #notice = new Notice();
  #viewport = element("div", { class: "viewport" }, this.#table.element, this.#notice.element);
  #pager = new Pager(this.#viewport, () => this.#draw());
  #ownRank = new OwnRank();

  #client = new Client({ refreshToken: () => this.refreshToken?.() });
  /** @type {Record<string, string | undefined>} */
  #subscription = {};
  /**
   * The last value of the token attribute. It is remembered so that a change to another attribute does not overwrite a
   * refreshed token.
   * @type {string | undefined}
   */
  #attributeToken;
  #stop = () => {};
  #updateQueued = false;
  /** The latest board to have announced a question. A quiz's tie-break is the time that the right answers took. */
  #quizBoard = "";
  /** @type {View} */
  #latest = { state: "connecting" };
  /**
   * The view that stays on screen during a pause. The socket stays open, so resuming is instant.
   * @type {View | undefined}
   */
  #pausedView;

  constructor() {
    super();
    /**
     * Called for a new token after a 401. A page may set it before the element is defined.
     * @type {(() => Promise<string | undefined> | string | undefined) | undefined}
     */
    this.refreshToken = Reflect.get(this, "refreshToken");

    // The style sheet is linked, because a host page's content security policy may forbid inline styles.
    const sheet = element("link", { rel: "stylesheet", href: new URL("element.css", import.meta.url).href });
    const parts = [this.#header, this.#picker.element, this.#viewport, this.#pager.element, this.#ownRank.element];
    const frame = element("div", { class: "frame", part: "frame", hidden: "" }, ...parts);
    sheet.onload = sheet.onerror = () => (frame.hidden = false);
    this.attachShadow({ mode: "open" }).append(sheet, frame);
  }

  /** The client that the element watches with, for a page that also posts. */
  get client() {
    return this.#client;
  }

  connectedCallback() {
    this.#schedule();
  }

  disconnectedCallback() {
    this.#schedule();
  }

  attributeChangedCallback() {
    this.#schedule();
  }

  /** Queues one update for all the changes in this tick, such as several attributes or a move in the document. */
  #schedule() {
    if (this.#updateQueued) return;
    this.#updateQueued = true;
    queueMicrotask(() => {
      this.#updateQueued = false;
      const next = Object.fromEntries(SUBSCRIPTION.map((name) => [name, this.getAttribute(name) || undefined]));
      if (!this.isConnected) this.#unsubscribe();
      else if (JSON.stringify(next) !== JSON.stringify(this.#subscription)) this.#subscribe(next);
      this.#draw();
    });
  }

  #unsubscribe() {
    this.#stop();
    this.#headline.stop();
    this.#pager.stop();
    this.#subscription = {};
  }

  /** @param {Record<string, string | undefined>} next */
  #subscribe(next) {
    const before = this.#subscription;
    const { board = "", token, ...query } = (this.#subscription = next);
    this.#stop();
    // The tabs and the height stay while the next view loads, so that neither focus nor the page jumps.
    const settings = board === before.board ? this.#latest.settings : undefined;
    this.#viewport.style.setProperty("--previous-height", `${this.#viewport.offsetHeight}px`);
    this.#receive({ state: "connecting", settings });
    this.#pager.rewind();
    try {
      validate(board, this.#limit);
      if (token !== this.#attributeToken) this.#client.token = this.#attributeToken = checkToken(token);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return this.#receive({ state: "refused", refusal: error });
    }
    const listeners = {
      onChange: (/** @type {View} */ view) => this.#receive(view.refusal ? view : { settings, ...view }),
      onFrame: (/** @type {Frame} */ frame) => {
        if (frame.type === "question" && this.#quizBoard !== board) {
          this.#quizBoard = board;
          this.#schedule();
        }
        this.#emit("frame", frame);
      },
    };
    this.#stop = this.#client.watch(board, { ...query, limit: this.#limit, gap: query.me && true }, listeners);
  }

  get #limit() {
    return Number(this.#subscription.limit ?? DEFAULT_LIMIT);
  }

  /** @param {View} view */
  #receive(view) {
    this.#latest = view;
    if (view.state !== "connecting") this.#viewport.style.removeProperty("--previous-height");
    // Drop the paused rows if the view has changed or the viewer has lost access.
    if (!view.standings) this.#pausedView = undefined;
    if (!this.#pausedView) this.#draw();
  }

  #draw() {
    if (!this.isConnected) return;
    const paused = this.hasAttribute("paused") && Boolean(this.#latest.standings);
    this.#pausedView = paused ? (this.#pausedView ?? { behindSince: Date.now(), ...this.#latest }) : undefined;
    const { board = "", window, period, segment, me } = this.#subscription;
    /** @type {BoardState} */
    const shown = { ...(this.#pausedView ?? this.#latest), board, table: { window, period, segment }, paused };

    this.#header.hidden = this.hasAttribute("bare");
    this.#headline.show(shown);
    this.#picker.show(this.hasAttribute("controls") ? shown : undefined, this.#client);
    this.#notice.show(messageFor(shown, Boolean(this.#client.token)), this.hasAttribute("hints"));

    const formatScore = scoreFormatter(shown.settings, shown.standings);
    const page = this.#pager.show(shown.standings?.entries.length ?? 0, {
      fit: this.hasAttribute("fit"),
      limit: this.#limit,
      turnMs: paused ? 0 : 1000 * Math.max(1, Number(this.getAttribute("turn")) || DEFAULT_TURN_S),
    });
    const inMilliseconds = this.getAttribute("tiebreak") === "milliseconds" || this.#quizBoard === board;
    this.#table.show(shown, { formatScore, page, me, timed: inMilliseconds && shown.settings?.tiebreak === "asc" });
    this.#ownRank.show(shown, formatScore);
    this.#emit("view", shown);
  }

  /** @param {Table} table */
  #pick(table) {
    for (const [name, value] of Object.entries(table)) setAttribute(this, name, value);
    this.removeAttribute("paused");
    this.#emit("pick", table);
  }

  /**
   * @param {"view" | "frame" | "pick"} kind
   * @param {unknown} detail
   */
  #emit(kind, detail) {
    this.dispatchEvent(new CustomEvent(`rankcast-${kind}`, { detail, bubbles: true }));
  }
}

/**
 * @param {string} board
 * @param {number} limit
 */
function validate(board, limit) {
  // The name goes into commands that people paste into a shell, so it is checked before it is shown.
  if (!/^[\w-]{1,64}$/.test(board)) {
    throw new Refusal("invalid_request", "A board’s name is 1 to 64 letters, digits, hyphens or underscores.");
  }
  if (!Number.isInteger(limit) || limit < 1 || limit > LIVE_LIMIT) {
    throw new Refusal("invalid_request", `The limit must be a whole number from 1 to ${LIVE_LIMIT}.`);
  }
}

// A page may load the script from two addresses, as when each of its widgets brings its own tag.
if (!customElements.get("rankcast-board")) customElements.define("rankcast-board", BoardElement);
