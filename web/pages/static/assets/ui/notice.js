// The message that replaces the rows when there are none. Its styles are in notice.css.

import { element, setText } from "./dom.js";

/**
 * @typedef {object} Message
 * @property {string} title
 * @property {string} text
 * @property {{caption: string, line: string}} [command] A command with which the operator can fix the cause.
 */

export class Notice {
  #title = element("h2");
  #text = element("p");
  #caption = element("figcaption");
  #line = element("code");
  #command = element("figure", {}, this.#caption, element("pre", {}, this.#line));

  element = element(
    "section",
    { class: "notice", part: "notice", hidden: "" },
    element(
      "div",
      { class: "placeholder-rows", "aria-hidden": "true" },
      ...["1", "2", "3"].map((n) => element("i", {}, n)),
    ),
    this.#title,
    this.#text,
    this.#command,
  );

  /**
   * @param {Message | undefined} message Without one, the notice hides.
   * @param {boolean} [withCommand] True if the reader is the operator.
   */
  show(message, withCommand = false) {
    this.element.hidden = !message;
    if (!message) return;
    setText(this.#title, message.title);
    setText(this.#text, message.text);
    setText(this.#caption, message.command?.caption ?? "");
    setText(this.#line, message.command?.line ?? "");
    this.#command.hidden = !message.command || !withCommand;
  }
}
