// <rankcast-board>: a live board for any page. Its attributes say what it shows, and its styles are in element.css.

/** @import { Frame, Settings, View } from "../client.js" */
/** @import { Asked, Scope } from "./contest/view.js" */
import { checkToken, Client, ownServer, Refusal } from "../client.js";
import { Contest } from "./contest/contest.js";
import { optionsOf, scopeOf } from "./contest/view.js";
import { Listing } from "./listing.js";
import { messageFor } from "./messages.js";
import { QuizCheck } from "./quiz-check.js";
import { Subscription } from "./subscription.js";
import { element, setAttribute } from "./ui/dom.js";
import { Finder } from "./ui/finder.js";
import { Headline } from "./ui/headline.js";
import { Notice } from "./ui/notice.js";
import { OwnRank } from "./ui/own-rank.js";
import { Pager } from "./ui/pager.js";
import { phaseOf } from "./ui/phase.js";
import { Picker } from "./ui/picker.js";
import { scoreFormatter } from "./ui/score.js";
import { storageItem } from "./ui/storage.js";

/** @typedef {{window?: string, period?: string, segment?: string}} Table */
/** @typedef {View & {board: string, table: Table, scope?: Scope, paused: boolean}} BoardState What the element draws. */

const DEFAULT_LIMIT = 10;
const LIVE_LIMIT = 100;
const DEFAULT_AROUND = 2;
const MAX_AROUND = 10;
const DEFAULT_TURN_S = 8;
/** The longest wait before the clock is read again. Timers stop while a device sleeps. */
const CLOCK_CHECK_MS = 30_000;

export class BoardElement extends HTMLElement {
  static observedAttributes = [
    ...["board", "token", "window", "period", "segment", "limit", "me", "around", "of", "team", "group_of"],
    ...["paused", "controls", "bare", "hints", "fit", "turn", "tiebreak"],
  ];

  #client = new Client({ refreshToken: () => this.refreshToken?.() });
  #redraw = () => this.#schedule();
  #top = new Subscription(this.#client, this.#redraw, (frame) => this.#onFrame(frame));
  #quiz = new QuizCheck(this.#client, this.#redraw);

  #headline = new Headline("h2", () => this.toggleAttribute("paused"));
  #header = element("div", { class: "header", part: "header" }, this.#headline.heading, this.#headline.controls);
  #picker = new Picker((table) => this.#pick(table));
  #finder = new Finder(this.#client, (player) => this.#choose(player));
  #contest = new Contest((change) => this.#pick(change), this.#redraw);
  #listing = new Listing(this.#client, this.#redraw);
  #notice = new Notice();
  #viewport = element("div", { class: "viewport" }, this.#listing.element, this.#notice.element);
  #pager = new Pager(this.#viewport, this.#redraw);
  #toTop = element("button", { type: "button", class: "to-top", part: "to-top", hidden: "" }, "Back to the top");
  #ownRank = new OwnRank();

  #board = "";
  #tableKey = "";
  /** @type {Settings | undefined} The board's latest, which outlast a refusal. They decide whose rows to ask for. */
  #settings;
  /**
   * The last value of the token attribute. It is remembered so that a change to another attribute does not overwrite a
   * refreshed token.
   * @type {string | undefined}
   */
  #attributeToken;
  /**
   * The player whom the viewer said they are.
   * @type {string | undefined}
   */
  #chosen;
  #mustRevealOwnRow = false;
  #updateQueued = false;
  #clockTimer = 0;

  constructor() {
    super();
    /**
     * Called for a new token when the last one is rejected. A page may set it before the element is defined.
     * @type {(() => Promise<string | undefined> | string | undefined) | undefined}
     */
    this.refreshToken = Reflect.get(this, "refreshToken");

    // The style sheet is linked, because a host page's content security policy may forbid inline styles.
    const sheet = element("link", { rel: "stylesheet", href: new URL("element.css", import.meta.url).href });
    const toolbar = element("div", { class: "toolbar" }, this.#picker.element, this.#finder.element);
    const parts = [this.#header, toolbar, this.#contest.element, this.#viewport, this.#pager.element];
    const pinned = [this.#toTop, this.#ownRank.element];
    const frame = element("div", { class: "frame", part: "frame", hidden: "" }, ...parts, ...pinned);
    sheet.onload = sheet.onerror = () => (frame.hidden = false);
    this.attachShadow({ mode: "open" }).append(sheet, frame);
    this.#toTop.onclick = () => {
      this.#listing.collapse();
      this.#update();
      this.scrollIntoView();
      this.#listing.element.querySelector("button")?.focus({ preventScroll: true });
    };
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
      if (this.isConnected) this.#update();
      else this.#stop();
    });
  }

  #stop() {
    this.#top.close();
    this.#listing.stop();
    this.#finder.show(undefined, false);
    this.#contest.stop();
    this.#headline.stop();
    this.#pager.stop();
    clearTimeout(this.#clockTimer);
    this.#board = this.#tableKey = "";
  }

  /** @param {string} name */
  #attribute(name) {
    return this.getAttribute(name) || undefined;
  }

  #readOptions() {
    const [controls, fit] = [this.hasAttribute("controls"), this.hasAttribute("fit")];
    const turnS = Math.max(1, Number(this.#attribute("turn")) || DEFAULT_TURN_S);
    return {
      controls,
      fit,
      token: this.#attribute("token"),
      me: this.#attribute("me") ?? (controls ? this.#chosen : undefined),
      limit: Number(this.#attribute("limit") ?? DEFAULT_LIMIT),
      around: fit ? 0 : Number(this.#attribute("around") ?? (controls ? DEFAULT_AROUND : 0)),
      canScroll: controls && !fit,
      isQuiz: this.#attribute("tiebreak") === "milliseconds" || this.#quiz.board === this.#board,
      turnMs: this.hasAttribute("paused") ? 0 : 1000 * turnS,
    };
  }

  /** Drops the rows of the last table, if the attributes now name another. */
  #selectTable() {
    const board = this.#attribute("board") ?? "";
    const isNewBoard = board !== this.#board;
    if (isNewBoard) this.#chosen = storedPlayer(board).get();
    this.#settings = isNewBoard ? undefined : (this.#top.read(this.hasAttribute("paused")).settings ?? this.#settings);
    const [period, segment, of, team, group_of] = ["period", "segment", "of", "team", "group_of"].map((name) =>
      this.#attribute(name),
    );
    const window = this.#attribute("window") ?? (group_of && this.#settings?.league?.window);
    const asked = { window, segment, of, team, group_of, me: this.#readOptions().me };
    const scope = scopeOf(asked, this.#settings);
    const key = JSON.stringify([board, window, period, segment, scope]);
    if (key !== this.#tableKey) {
      // The tabs and lists stay while the next table loads, so that the focus does too.
      const { settings, segments } = this.#top.read(false);
      this.#top.close(board === this.#board ? { state: "connecting", settings, segments } : undefined);
      this.#listing.stop();
      this.#pager.rewind();
      this.#mustRevealOwnRow = false;
    }
    [this.#board, this.#tableKey] = [board, key];
    return { table: { window, period, segment }, asked, scope, isNewBoard };
  }

  #update() {
    const { table, asked, scope, isNewBoard } = this.#selectTable();
    const [board, options] = [this.#board, { ...this.#readOptions(), ...optionsOf(scope) }];
    const { controls, token, me, limit, around } = options;
    try {
      validate(board, limit, around);
      if (token !== this.#attributeToken) [this.#client.token, this.#attributeToken] = [checkToken(token), token];
      const own = me && !scope.team && { me, gap: true, around };
      const count_unranked = Object.keys(scope).length === 0;
      this.#top.follow(board, { ...table, ...scope, limit, ...own, segments: controls, count_unranked }, token);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#top.close({ state: "refused", refusal: error });
    }

    const view = this.#top.read(this.hasAttribute("paused"));
    /** @type {BoardState} */
    const shown = { ...view, board, table, scope, paused: this.hasAttribute("paused") && Boolean(view.standings) };
    if (!options.isQuiz) void this.#quiz.ask(shown);
    const outdated = this.#listing.follow(shown, options);
    if (outdated && shown.state === "live") Object.assign(shown, { state: outdated.state, behindSince: outdated.behindSince });

    // The last table stays on screen until the next has loaded, or has failed to.
    const isLoading = shown.state === "connecting" && !shown.standings && !isNewBoard;
    this.#listing.element.ariaBusy = `${isLoading}`;
    const formatScore = scoreFormatter(shown.settings, shown.standings);
    const noteOf = this.#contest.show(shown, { asked, client: this.#client, formatScore, controls });
    if (!isLoading || this.#listing.element.hidden) {
      this.#notice.show(messageFor(shown, Boolean(token ?? this.#client.token)), this.hasAttribute("hints"));
      this.#listing.show(shown, { ...options, noteOf }, formatScore, this.#pager);
      this.#ownRank.show(shown, formatScore);
    }
    this.#header.hidden = this.hasAttribute("bare");
    this.#headline.show(shown);
    this.#picker.show(controls ? { ...shown, segments: shown.segments ?? [] } : undefined, this.#client);
    this.#finder.show(controls && !scope.of && !scope.team ? shown : undefined, Boolean(me) && me === this.#chosen);
    this.#toTop.hidden = !this.#listing.isExpanded;
    if (this.#mustRevealOwnRow && shown.me) {
      this.#mustRevealOwnRow = false;
      this.#listing.ownRow?.scrollIntoView({ block: "center" });
    }

    clearTimeout(this.#clockTimer);
    const untilNextPhase = phaseOf(shown).until - Date.now();
    if (untilNextPhase < Infinity) this.#clockTimer = setTimeout(this.#redraw, Math.min(untilNextPhase, CLOCK_CHECK_MS));
    this.#emit("view", shown);
  }

  /** @param {Frame} frame */
  #onFrame(frame) {
    if (frame.type === "question") this.#quiz.confirm(this.#board);
    this.#emit("frame", frame);
  }

  /** @param {Table & Asked} change */
  #pick(change) {
    for (const [name, value] of Object.entries(change)) setAttribute(this, name, value);
    this.removeAttribute("paused");
    this.#emit("pick", change);
  }

  /** @param {string | undefined} player */
  #choose(player) {
    storedPlayer(this.#board).set((this.#chosen = player));
    this.#mustRevealOwnRow = Boolean(player);
    this.#pick({ me: "" });
    this.#schedule();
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
 * A host page may show boards of the same name from several servers.
 * @param {string} board
 */
function storedPlayer(board) {
  return storageItem("localStorage", `me.${ownServer}${board}`);
}

/**
 * @param {string} board
 * @param {number} limit
 * @param {number} around
 */
function validate(board, limit, around) {
  // The name goes into commands that people paste into a shell, so it is checked before it is shown.
  if (!/^[\w-]{1,64}$/.test(board)) {
    throw new Refusal("invalid_request", "A board’s name is 1 to 64 letters, digits, hyphens or underscores.");
  }
  if (!Number.isInteger(limit) || limit < 1 || limit > LIVE_LIMIT) {
    throw new Refusal("invalid_request", `The limit must be a whole number from 1 to ${LIVE_LIMIT}.`);
  }
  if (!Number.isInteger(around) || around < 0 || around > MAX_AROUND) {
    throw new Refusal("invalid_request", `The number of neighbours must be a whole number from 0 to ${MAX_AROUND}.`);
  }
}

// A page may load the script from two addresses, as when each of its widgets brings its own tag.
if (!customElements.get("rankcast-board")) customElements.define("rankcast-board", BoardElement);
