// The view that the audience sees. Its question comes from the socket, which omits the answer until it closes.

/** @import { Client } from "../../client.js" */
/** @import { Question } from "./live.js" */
import { noTimeout, resetBoard, viewerToken } from "../admin/boards.js";
import { element, setText } from "../ui/dom.js";
import { button, Outcome } from "../ui/form.js";
import { formatCount, formatInteger } from "../ui/format.js";
import { listQuestions, openQuestion } from "./question-list.js";
import { QuestionView } from "./question.js";
import { board, roundKey, watchQuiz } from "./live.js";

const COUNT_POLL_MS = 700;
/** How long the button is disabled after a close, so that a late press on "Close" does not open the next question. */
const COOLDOWN_MS = 800;

export class Presenter {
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
  // One button both opens and closes questions, so a host can run the quiz with one key.
  #nextButton = button("", () => this.#outcome.run(() => this.#advance()), { class: "primary", hidden: "" });
  #reset = button("Reset for the next class", () => this.#outcome.run(() => this.#resetBoard()), { class: "danger" });
  #question = new QuestionView();
  #live = watchQuiz({
    onQuestion: (question) => this.#onQuestion(question),
    onConnect: () => void this.load(),
    onView() {},
  });

  status = this.#live.status;
  element = element(
    "div",
    { class: "stack presenter" },
    element(
      "div",
      { class: "quiz-message" },
      element("p", { "aria-live": "polite" }, this.#headline, this.#detail),
      this.#nextButton,
    ),
    this.#outcome.element,
    this.#question.element,
    this.#live.standings,
    this.#reset,
  );

  /** @param {Client} admin */
  constructor(admin) {
    this.#admin = admin;
    // A socket takes no key, so a private board is watched with a token.
    this.#live.standings.refreshToken = async () => (await viewerToken(admin, board, "12h")).token;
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
  #onQuestion(question) {
    const isNew = roundKey(question) !== roundKey(this.#asked);
    if (this.#running && question?.state === "closed") {
      this.#nextButton.ariaDisabled = "true";
      setTimeout(() => (this.#nextButton.ariaDisabled = null), COOLDOWN_MS);
    }
    this.#asked = question;
    if (isNew) this.#answered = 0;
    this.#draw();
    if (question?.state !== "open") void this.load();
    else if (isNew) void this.#pollAnswerCount(question);
  }

  /**
   * Polls the number of answers. The counts by choice are not shown, because they would hint at the correct one.
   * @param {Question} question
   */
  async #pollAnswerCount(question) {
    const isOpen = () => roundKey(this.#asked) === roundKey(question) && this.#asked?.state === "open";
    while (isOpen()) {
      const path = ["boards", board, "questions", question.id, "results"];
      const results = await this.#admin.call("GET", path).catch(() => undefined); // The status shows outages.
      if (results && isOpen()) this.#answered = results.answered;
      this.#draw();
      await new Promise((resolve) => setTimeout(resolve, COUNT_POLL_MS));
    }
  }

  get #running() {
    return this.#asked?.state === "closed" ? undefined : this.#asked;
  }

  get #next() {
    return this.#hosted?.find(({ id, state }) => state === "hidden" && id !== this.#asked?.id);
  }

  async #advance() {
    if (this.#nextButton.ariaDisabled) return;
    const [running, next] = [this.#running, this.#next];
    if (running) await this.#admin.call("POST", ["boards", board, "questions", running.id, "close"], noTimeout());
    else if (next) await openQuestion(this.#admin, next);
  }

  async #resetBoard() {
    if (await resetBoard(this.#admin, board)) await this.load();
  }

  /** @returns {[headline: string, detail: string]} */
  #describe() {
    const [asked, hosted] = [this.#asked, this.#hosted];
    if (!hosted) return ["Getting ready", ""];
    if (hosted.length === 0) return ["Nothing to open yet", "Write the quiz under Questions."];
    if (!asked) return ["Scan the code to join", formatCount(hosted.length, "question")];
    const place = `Question ${hosted.findIndex(({ id }) => id === asked.id) + 1} of ${hosted.length}`;
    const answered = `${formatInteger(asked.answered ?? this.#answered)} answered`;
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
    if (running) setText(this.#nextButton, "Close the question");
    else if (next) setText(this.#nextButton, `Open question ${(this.#hosted?.indexOf(next) ?? 0) + 1}`);
    this.#nextButton.hidden = !running && !next;
    this.#question.show(this.#asked, this.#live.settings());
    this.element.dataset.state = this.#asked?.state ?? "waiting";
    this.#live.standings.hidden = this.#reset.hidden = Boolean(running);
  }
}
