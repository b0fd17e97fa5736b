// A board's title, and who may see it.

/** @import { CardMaker } from "./cards.js" */
import { element, setText } from "../../ui/dom.js";
import { checkbox, field, input, panel } from "../../ui/form.js";

const labels = { title: "Title", public: "Public", guests: "Anyone may join with a name" };

const NOT_PRIVATE =
  "This board is not private while anyone may join: whoever knows or guesses its link can join, and then read it.";

/** @type {CardMaker} */
export function accessCard(settings) {
  const title = input(settings.title, { maxlength: "200" });
  const isPublic = checkbox(settings.public);
  const guests = checkbox(settings.guests);
  const warning = element("p", { class: "outcome", "data-kind": "warning", "aria-live": "polite" });
  return {
    labels,
    element: panel(
      "Board",
      field(labels.title, title, "What viewers see."),
      field(labels.public, isPublic, "Anyone may watch. A private board needs a link that you make."),
      field(labels.guests, guests, "For quizzes, and games with no accounts."),
      warning,
    ),
    read: () => ({ title: title.value.trim(), public: isPublic.checked, guests: guests.checked }),
    update: () => setText(warning, guests.checked && !isPublic.checked ? NOT_PRIVATE : ""),
  };
}
