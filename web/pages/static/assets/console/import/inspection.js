// Reads a file for a board that is yet to be made, and finds the settings that it needs.

/** @import { Client, Settings } from "../../../client.js" */
/** @import { Inspection } from "./api.js" */
import { element } from "../../ui/dom.js";
import { asSentence, formatCount } from "../../ui/format.js";
import { examineFile } from "./api.js";
import { fileChooser } from "./chooser.js";
import { FileReading } from "./reading.js";

export class FileInspection {
  /** @type {FileReading | undefined} */
  #reading;
  #isRead = false;
  #holder = element("div");

  /**
   * @param {Client} admin
   * @param {(settings: Partial<Settings>) => void} onRead
   */
  constructor(admin, onRead) {
    const chooser = fileChooser((file) => {
      this.#reading?.stop();
      this.#reading = new FileReading({ file, answers: [] }, undefined, async (query, signal) => {
        /** @type {Inspection} */
        const found = await examineFile(admin, ["inspect"], file, query, signal);
        if (signal.aborted) return {};
        this.#isRead = true;
        onRead(settingsFor(file, found));
        const text = `Found ${formatCount(found.rows, "score")}. Check the settings below, and create the board to see its table.`;
        const warning = found.warning ? element("p", { class: "warning" }, asSentence(found.warning)) : "";
        return { file: found.file, result: [warning, element("p", { class: "outcome" }, text)] };
      });
      this.#reading.onCheck = () => (this.#isRead = false);
      this.#holder.replaceChildren(this.#reading.element);
      void this.#reading.check();
    });
    this.element = element("div", { class: "stack", tabindex: "-1", hidden: "" }, chooser, this.#holder);
  }

  /** The file and how to read it, once nothing about that is in doubt. */
  get choices() {
    return this.#isRead ? this.#reading?.choices : undefined;
  }
}

/**
 * @param {File} file
 * @param {Inspection} inspection
 * @returns {Partial<Settings>}
 */
function settingsFor({ name }, { settings, file }) {
  // One column of times is a race, in which a player's best counts. Several are its stages, which add up.
  const isRace = settings.format?.kind === "time" && file.columns.filter(({ field }) => field === "score").length === 1;
  const title = name.replace(/\.\w+$/, "").replaceAll("_", " ");
  return { ...settings, operator: isRace ? "best" : "add", title: [...title].slice(0, 100).join("").trim() };
}
