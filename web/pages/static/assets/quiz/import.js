// The dialog that adds questions from a spreadsheet. It shows what it read before it adds anything.

/** @import { Client } from "../../client.js" */
/** @import { Question } from "./live.js" */
import { Refusal } from "../../client.js";
import { noTimeout } from "../admin/boards.js";
import { saveFile } from "../admin/download.js";
import { explainFile } from "../console/import/wording.js";
import { openDialog } from "../ui/dialog.js";
import { element, setText } from "../ui/dom.js";
import { actions, button, field, form, input, itemText, note, select, submit } from "../ui/form.js";
import { formatCount } from "../ui/format.js";
import { formatPoints } from "../ui/score.js";
import { describeAddition } from "./copy.js";
import { allowPoints, callBoard } from "./host-api.js";
import { board } from "./live.js";

const TEMPLATE = [
  "Question,A,B,C,D,Answer,Points,Seconds",
  "What is the capital of Peru?,Quito,Lima,La Paz,Santiago,B,10,20",
  "The Sun is a star.,True,False,,,A,10,10",
  "",
].join("\r\n");

const ENCODINGS = {
  "": "Choose…",
  "windows-1252": "Western European",
  "windows-1250": "Central European",
  "windows-1251": "Cyrillic",
  shift_jis: "Japanese",
  gb18030: "Simplified Chinese",
  "euc-kr": "Korean",
  "utf-16": "UTF-16",
};
const ANSWER_FORMS = { "": "Choose…", text: "The choice itself", number: "Its number, from 1", letter: "Its letter" };

/**
 * @param {Client} admin
 * @param {(message: string) => void} onImport
 */
export function importQuestions(admin, onImport) {
  const file = element("input", { type: "file", accept: ".xlsx,.csv,.tsv,.txt", required: "", autofocus: "" });
  const pace = select("true", { true: "When I open each question", false: "At their own pace" });
  // Each of these is shown once the server has asked for it.
  const options = { encoding: select("", ENCODINGS), answers: select("", ANSWER_FORMS), sheet: input("") };
  const fields = {
    encoding: field("The file’s language", options.encoding),
    answers: field("The file gives a right answer as", options.answers),
    sheet: field("Name of the sheet", options.sheet),
  };
  const preview = element("ol", { class: "list", "aria-label": "Questions in the file" });
  const go = submit("");
  /** @type {Question[] | undefined} */
  let previewed;
  let changes = 0;

  /** @param {boolean} isPreview */
  async function send(isPreview) {
    const chosen = Object.fromEntries(Object.entries(options).map(([name, control]) => [name, control.value]));
    const query = { ...chosen, hosted: pace.value, preview: isPreview };
    try {
      return await callBoard(admin, "POST", ["quiz", "import"], { query, body: file.files?.[0], ...noTimeout() });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      for (const [name, box] of Object.entries(fields)) if (error.message.includes(` ${name}=`)) box.hidden = false;
      throw new Refusal(error.code, explainFile(error));
    }
  }

  async function advance() {
    if (previewed) {
      await allowPoints(admin, board, previewed);
      const addition = await send(false);
      dialog.close();
      return onImport(describeAddition(addition, "Added"));
    }
    let reply;
    for (let seen; seen !== changes; ) {
      seen = changes; // The form can change while the file is on its way.
      reply = await send(true);
    }
    showPreview(reply.questions.length > 0 ? reply.questions : undefined);
    return describeAddition(reply, "Found");
  }

  /** @param {Question[] | undefined} questions */
  function showPreview(questions) {
    previewed = questions;
    preview.replaceChildren(...(questions ?? []).map(row));
    setText(go, questions ? `Add ${formatCount(questions.length, "question")}` : "Read the file");
  }

  function clearOptions() {
    for (const control of Object.values(options)) control.value = "";
    for (const box of Object.values(fields)) box.hidden = true;
  }

  const content = form(
    advance,
    note("Put one question in each row, under headings such as Question, A, B, C, D and Answer."),
    field("Excel or CSV file", file, "Reading it shows the right answers on this screen."),
    field("Players answer", pace),
    ...Object.values(fields),
    preview,
    actions(
      go,
      button("Download an example", () => saveFile(new Blob([TEMPLATE], { type: "text/csv" }), "questions.csv")),
    ),
  );
  content.onchange = ({ target }) => {
    changes++;
    if (target === file) clearOptions();
    showPreview(undefined);
    if (file.files?.length) content.requestSubmit();
  };
  clearOptions();
  showPreview(undefined);
  const dialog = openDialog("Import questions", content);
}

/** @param {Question} question */
function row({ prompt, choices, answer, answers = [answer ?? -1], points, seconds }) {
  const marked = choices.map((text, index) => (answers.includes(index) ? `✓ ${text}` : text));
  return element("li", {}, itemText(element("bdi", {}, prompt), ...marked, formatPoints(points), seconds && `${seconds} s`));
}
