// Says that a board is being ranked again after a change of its rules, and when that is done.

/** @import { Client, Settings } from "../../client.js" */
import { Outage } from "../../client.js";
import { element, setText } from "../ui/dom.js";

const POLL_MS = 1_000;

const SETTLING =
  "The board is being ranked again under its new settings. It takes scores meanwhile, and shows the old standings until it is done.";

export class SettlingNotice {
  #admin;
  #onSettled;
  /** @type {Settings | undefined} */
  #shown;

  element = element("p", { class: "outcome settling", "aria-live": "polite" });

  /**
   * @param {Client} admin
   * @param {() => void} onSettled
   */
  constructor(admin, onSettled) {
    this.#admin = admin;
    this.#onSettled = onSettled;
  }

  /** @param {Settings} [settings] Those of the board on the page, if there is one. */
  show(settings) {
    this.#shown = settings;
    this.element.dataset.kind = "warning";
    setText(this.element, settings?.settling ? SETTLING : "");
    if (settings?.settling) setTimeout(() => this.#poll(settings), POLL_MS);
  }

  /** @param {Settings} shown */
  async #poll(shown) {
    if (shown !== this.#shown) return;
    const settings = await this.#admin
      .settings(shown.name)
      .catch((error) => (error instanceof Outage ? shown : undefined));
    if (shown !== this.#shown) return;
    this.show(settings);
    if (!settings || settings.settling) return;
    this.element.dataset.kind = "done";
    setText(this.element, "The board is now ranked under its new settings.");
    this.#onSettled();
  }
}
