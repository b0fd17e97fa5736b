// The console's first page: every board, and the ways to make one.

/** @import { Client, Settings } from "../../client.js" */
import { boardNameInput, formatAccess } from "../admin/boards.js";
import { element } from "../ui/dom.js";
import { actions, button, field, form, itemText, note, Outcome, panel } from "../ui/form.js";
import { formatRule, formatWindow } from "../ui/format.js";

/** @param {Client} admin */
export async function homePanels(admin) {
  const list = element("ul", { class: "list boards" });
  const outcome = new Outcome();
  const more = button("More boards", () => outcome.run(load));
  /** @type {string | undefined} */
  let after;

  async function load() {
    const { boards, next } = await admin.call("GET", ["boards"], { query: { after } });
    list.append(...boards.map(row));
    after = next;
    more.hidden = !next;
  }

  await load();
  const create = element("a", { class: "button primary", href: "#new" }, "New board");
  const empty =
    list.childElementCount === 0 ? note("There are none yet. Make one, then import or post its scores.") : "";
  const quiz = boardNameInput();
  const host = () => location.assign(`b/${quiz.value}/host`);
  return [
    panel("Boards", empty, list, outcome.element, actions(create, more)),
    panel(
      "Host a quiz",
      note("Write questions, show a QR code, and the room plays on its phones."),
      form(host, actions(field("A short name for its link", quiz), element("button", {}, "Go to the host page"))),
    ),
  ];
}

/** @param {Settings} settings */
function row(settings) {
  const windows = settings.windows.map(formatWindow).join(", ");
  const link = element("a", { href: `#/${settings.name}/players` }, element("bdi", {}, settings.title));
  const access = element("span", { class: "note" }, formatAccess(settings));
  return element("li", {}, itemText(link, settings.name, formatRule(settings), windows), access);
}
