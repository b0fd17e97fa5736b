// What the room sees. Its question comes from the socket, as on the phones, so it has no answer until the close.

/** @import { Client } from "../../client.js" */
/** @import { Question } from "./room.js" */
import { resetBoard, viewerToken } from "../admin/boards.js";
import { patiently } from "../admin/gate.js";
import { element, setText } from "../ui/dom.js";
import { button, Outcome } from "../ui/form.js";
import { formatCount, formatWhole } from "../ui/format.js";
import { listQuestions, openQuestion } from "./paper.js";
import { QuestionView } from "./question.js";
import { board, roundOf, watchRoom } from "./room.js";

const COUNT_MS = 700;
/** How long the button rests after a close, so that a press meant to close a question does not open the next. */
const REST_MS = 800;

export class Stage {
  #admin;
  /** @type {Question | undefined} */
  #asked;
  /** @type {Question[] | undefined} */
  #hosted;
  #answered = 0;
  #loads = 0;

  #headline = element("strong");
  #detail = element("span");
  #outcome = new Outcome();
  // One button does the next thing throughout, so a host can run the quiz with one key.
  #step = button("", () => this.#outcome.run(() => this.#advance()), { class: "primary", hidden: "" });
  #reset = button("Reset for the next class", () => this.#outcome.run(() => this.#startAgain()), { class: "danger" });
  #question = new QuestionView();
  #room = watchRoom({ onQuestion: (question) => this.#hear(question), onConnect: () => void this.load(), onView() {} });

  status = this.#room.status;
  element = element(
    "div",
    { class: "stack stage" },
    element("div", { class: "cue" }, element("p", { "aria-live": "polite" }, this.#headline, this.#detail), this.#step),
    this.#outcome.element,
    this.#question.element,
    this.#room.standings,
    this.#reset,
  );

  /** @param {Client} admin */
  constructor(admin) {
    this.#admin = admin;
    // A socket takes no key, so a private board is watched with a token.
    this.#room.standings.refreshToken = async () => (await viewerToken(admin, board, "12h")).token;
    this.#draw();
  }

  /** Reads the list of questions again. */
  async load() {
    const load = ++this.#loads;
    const questions = await listQuestions(this.#admin).catch((error) => this.#outcome.fail(error));
    if (questions && load === this.#loads) this.#hosted = questions.filter(({ hosted }) => hosted);
    this.#draw();
  }

  /** @param {Question | undefined} question */
  #hear(question) {
    const isNew = roundOf(question) !== roundOf(this.#asked);
    if (this.#running && question?.state === "closed") {
      this.#step.ariaDisabled = "true";
      setTimeout(() => (this.#step.ariaDisabled = null), REST_MS);
    }
    this.#asked = question;
    if (isNew) this.#answered = 0;
    this.#draw();
    if (question?.state !== "open") void this.load();
    else if (isNew) void this.#count(question);
  }

  /**
   * Only the number is shown: how the answers are split would give the right one away.
   * @param {Question} question
   */
  async #count(question) {
    const isOpen = () => roundOf(this.#asked) === roundOf(question) && this.#asked?.state === "open";
    while (isOpen()) {
      const path = ["boards", board, "questions", question.id, "results"];
      const results = await this.#admin.call("GET", path).catch(() => undefined); // The status tells of an outage.
      if (results && isOpen()) this.#answered = results.answered;
      this.#draw();
      await new Promise((resolve) => setTimeout(resolve, COUNT_MS));
    }
  }

  get #running() {
    return this.#asked?.state === "closed" ? undefined : this.#asked;
  }

  get #next() {
    return this.#hosted?.find(({ id, state }) => state === "hidden" && id !== this.#asked?.id);
  }

  async #advance() {
    if (this.#step.ariaDisabled) return;
    const [running, next] = [this.#running, this.#next];
    if (running) await this.#admin.call("POST", ["boards", board, "questions", running.id, "close"], patiently());
    else if (next) await openQuestion(this.#admin, next);
  }

  async #startAgain() {
    if (await resetBoard(this.#admin, board)) await this.load();
  }

  /** @returns {[headline: string, detail: string]} */
  #describe() {
    const [asked, hosted] = [this.#asked, this.#hosted];
    if (!hosted) return ["Getting ready", ""];
    if (hosted.length === 0) return ["Nothing to open yet", "Write the quiz under Questions."];
    if (!asked) return ["Scan the code to join", formatCount(hosted.length, "question")];
    const place = `Question ${hosted.findIndex(({ id }) => id === asked.id) + 1} of ${hosted.length}`;
    const answered = `${formatWhole(asked.answered ?? this.#answered)} answered`;
    if (asked.state === "closing") return [answered, "Counting the answers…"];
    const remarks = [
      asked.refused && `The board refused ${formatCount(asked.refused, "score")}.`,
      !this.#running && !this.#next && "That was the last one.",
    ].filter(Boolean);
    return [answered, remarks.length > 0 ? `${place}. ${remarks.join(" ")}` : place];
  }

  #draw() {
    const [running, next] = [this.#running, this.#next];
    const [headline, detail] = this.#describe();
    setText(this.#headline, headline);
    setText(this.#detail, detail);
    if (running) setText(this.#step, "Close the question");
    else if (next) setText(this.#step, `Open question ${(this.#hosted?.indexOf(next) ?? 0) + 1}`);
    this.#step.hidden = !running && !next;
    this.#question.show(this.#asked);
    this.element.dataset.state = this.#asked?.state ?? "waiting";
    this.#room.standings.hidden = this.#reset.hidden = Boolean(running);
  }
}
