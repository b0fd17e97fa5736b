// The view that the audience sees. Its question comes from the socket, which omits the answer until it closes.

/** @import { Client } from "../../client.js" */
/** @import { Question } from "./live.js" */
/** @import { Lobby } from "./lobby.js" */
import { backOff, Outage } from "../../client.js";
import { noTimeout, resetBoard, viewerToken } from "../admin/boards.js";
import { element, setText } from "../ui/dom.js";
import { actions, button, Outcome } from "../ui/form.js";
import { formatCount, formatInteger } from "../ui/format.js";
import { callBoard, listQuestions, openQuestion } from "./host-api.js";
import { board, roundKey, watchQuiz } from "./live.js";
import { Podium } from "./podium.js";
import { QuestionView } from "./question.js";

const COUNT_POLL_MS = 700;
/** How long the button ignores presses once its meaning has changed, so that a second press does not take the next step. */
const COOLDOWN_MS = 800;

export class Presenter {
  #admin;
  #lobby;
  /** @type {Question | undefined} */
  #asked;
  /** @type {Question[] | undefined} */
  #hosted;
  #answered = 0;
  #loads = 0;
  #cooldown = 0;

  #headline = element("strong");
  #detail = element("span");
  #outcome = new Outcome();
  // One button takes every step, so a host can run the quiz with one key.
  #nextButton = button("", () => {}, { class: "primary", hidden: "" });
  #endEarly = button("End the quiz here", () => this.#outcome.run(() => this.#finish()));
  #reset = button("Reset for the next class", () => this.#outcome.run(() => this.#resetBoard()), { class: "danger" });
  #footer = actions(this.#endEarly, this.#reset);
  #question = new QuestionView();
  #podium = new Podium();
  #live = watchQuiz({
    onQuestion: (question) => this.#onQuestion(question),
    onConnect: () => {
      this.#outcome.show("");
      void this.load();
    },
    onView: () => this.#asked?.finished && this.#draw(),
  });

  status = this.#live.status;

  /**
   * @param {Client} admin
   * @param {Lobby} lobby
   */
  constructor(admin, lobby) {
    this.#admin = admin;
    this.#lobby = lobby;
    const text = element("p", { "aria-live": "polite" }, this.#headline, this.#detail);
    this.element = element(
      "div",
      { class: "stack presenter" },
      element("div", { class: "quiz-message" }, text, this.#question.timer, this.#nextButton),
      this.#outcome.element,
      lobby.room,
      this.#question.element,
      this.#podium.element,
      this.#live.standings,
      this.#footer,
    );
    this.#nextButton.onclick = ({ detail }) => {
      if (detail < 2 && !this.#nextButton.ariaDisabled) void this.#outcome.run(() => this.#advance());
    };
    this.#nextButton.onkeydown = (event) => void (event.repeat && event.key === "Enter" && event.preventDefault());
    // A socket takes no key, so a private board is watched with a token.
    this.#live.standings.refreshToken = async () => (await viewerToken(admin, board, "12h")).token;
    addEventListener("resize", () => this.#draw());
    this.#draw();
  }

  /** Reads the list of questions again. It retries during an outage, which the status shows. */
  async load() {
    const load = ++this.#loads;
    this.#draw();
    for (let failures = 0; load === this.#loads; failures++) {
      try {
        const questions = await listQuestions(this.#admin);
        if (load === this.#loads) this.#hosted = questions.filter(({ hosted }) => hosted);
        return this.#draw();
      } catch (error) {
        if (!(error instanceof Outage)) return this.#outcome.fail(error);
        await backOff(failures, error.waitMs);
      }
    }
  }

  /** @param {Question | undefined} question */
  #onQuestion(question) {
    const isNew = roundKey(question) !== roundKey(this.#asked);
    if (isNew || question?.state !== this.#asked?.state || question?.finished !== this.#asked?.finished) this.#pause();
    this.#asked = question;
    if (isNew) {
      this.#answered = 0;
      this.#lobby.showNames(false); // The next class's names have not been checked.
    }
    this.#outcome.show("");
    void this.load();
    if (question?.state === "open" && isNew) void this.#pollAnswerCount(question);
  }

  #pause() {
    clearTimeout(this.#cooldown);
    this.#nextButton.ariaDisabled = "true";
    this.#cooldown = setTimeout(() => (this.#nextButton.ariaDisabled = null), COOLDOWN_MS);
  }

  /**
   * Polls the number of answers. The counts by choice are not shown, because they would hint at the correct one.
   * @param {Question} question
   */
  async #pollAnswerCount(question) {
    const isOpen = () => roundKey(this.#asked) === roundKey(question) && this.#asked?.state === "open";
    while (isOpen()) {
      const path = ["questions", question.id, "results"];
      const results = await callBoard(this.#admin, "GET", path).catch(() => undefined); // The status shows outages.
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

  get #canFinish() {
    return this.#asked?.state === "closed" && !this.#asked.finished && Boolean(this.#hosted);
  }

  async #advance() {
    const [running, next] = [this.#running, this.#next];
    if (running) await callBoard(this.#admin, "POST", ["questions", running.id, "close"], noTimeout());
    else if (next) await openQuestion(this.#admin, next);
    else if (this.#canFinish) await this.#finish();
  }

  async #finish() {
    await callBoard(this.#admin, "POST", ["quiz", "finish"]);
  }

  async #resetBoard() {
    if (!(await resetBoard(this.#admin, board))) return;
    this.#lobby.showNames(false);
    await this.load();
  }

  /** @returns {[headline: string, detail: string]} */
  #describe() {
    const [asked, hosted] = [this.#asked, this.#hosted];
    if (!hosted) return ["Getting ready", ""];
    if (hosted.length === 0) return ["Nothing to open yet", "Write the quiz under Questions."];
    if (!asked) return ["Scan the code to join", formatCount(hosted.length, "question")];
    if (asked.finished) return ["Final standings", "Each phone shows its own place."];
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
    const [asked, running, next] = [this.#asked, this.#running, this.#next];
    const [headline, detail] = this.#describe();
    setText(this.#headline, headline);
    setText(this.#detail, detail);
    if (running) setText(this.#nextButton, "Close the question");
    else if (next) setText(this.#nextButton, `Open question ${(this.#hosted?.indexOf(next) ?? 0) + 1}`);
    else setText(this.#nextButton, "Show the podium");
    this.#nextButton.hidden = !running && !next && !this.#canFinish;
    this.#endEarly.hidden = !next || !this.#canFinish;
    this.element.dataset.state = asked?.finished ? "finished" : (asked?.state ?? "waiting");
    this.#lobby.room.hidden = Boolean(asked);
    // Before the first question, the standings could show a name that the host has not checked.
    this.#live.standings.hidden = Boolean(running) || (!asked && this.#hosted?.length !== 0);
    this.#footer.hidden = Boolean(running);
    this.#question.show(asked?.finished ? undefined : asked, this.#live.settings());
    this.#question.fit();
    this.#podium.show(asked?.finished ? this.#live.view() : undefined);
  }
}
