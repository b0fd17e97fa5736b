// The Scores section: what came in, newest first. A match is one row.

/** @import { Client, Settings } from "../../client.js" */
/** @import { KeptScore } from "../admin/score-actions.js" */
import { PagedList } from "../admin/paged-list.js";
import { scoreButtons } from "../admin/score-actions.js";
import { ScoreList } from "../admin/score-list.js";
import { element } from "../ui/dom.js";
import { actions, button, itemText, note, Outcome, panel } from "../ui/form.js";
import { displayName } from "../ui/format.js";

const NOT_KEPT =
  "This board does not keep every score, so it cannot list, edit or strike them. You can correct a total under Players. " +
  "Settings can make it keep every score, but only while it has none.";

/**
 * @param {Client} admin
 * @param {Settings} settings
 */
export function scoresPanels(admin, settings) {
  if (settings.history !== "all") return [panel("Scores", note(NOT_KEPT))];
  const scores = new ScoreList(admin, settings, ["scores"]);
  const list = new PagedList("Scores", "Older scores", (/** @type {Row} */ row) => row.element);
  const none = Object.assign(note("None has come in yet."), { hidden: true });

  /** One score, or the scores of a match. It is redrawn in place, so the list keeps its pages and its position. */
  class Row {
    #outcome = new Outcome();
    element = element("li", { class: "kept", tabindex: "-1" }, this.#outcome.element);

    /** @param {KeptScore[]} entries */
    constructor(...entries) {
      this.entries = entries;
      this.draw();
    }

    draw() {
      const [first] = this.entries;
      if (!first) return;
      const results = this.entries.map((entry) => `${displayName(entry)} ${scores.valueOf(entry)}`.trim()).join(", ");
      const who = first.match ? results : displayName(first);
      const name = element("bdi", {}, first.match && first.struck ? element("s", {}, who) : who);
      const actor = {
        admin,
        settings,
        run: (/** @type {() => unknown} */ action) => this.#outcome.run(action),
        onChange: (/** @type {string} */ message, /** @type {KeptScore} */ changed) => this.#change(message, changed),
      };
      while (this.element.firstChild !== this.#outcome.element) this.element.firstChild?.remove();
      this.element.prepend(
        itemText(name, scores.kindOf(first), ...scores.factsOf(first), !first.match && first.hidden && "Hidden player"),
        first.match ? "" : scores.valueElement(first),
        actions(...scoreButtons(actor, first, results)),
      );
    }

    /**
     * @param {string} message
     * @param {KeptScore} changed
     */
    #change(message, changed) {
      this.entries[0] = changed;
      this.draw();
      this.#outcome.show(message);
      this.element.focus({ preventScroll: true }); // The button that had the focus is gone.
    }
  }

  function load() {
    /** @type {Map<string, Row>} A match may go on in the next page. */
    const matches = new Map();

    /** @param {KeptScore} entry */
    function newRows(entry) {
      const known = entry.match ? matches.get(entry.match) : undefined;
      known?.entries.push(entry);
      known?.draw();
      if (known) return [];
      const row = new Row(entry);
      if (entry.match) matches.set(entry.match, row);
      return [row];
    }

    return list.show(async (after) => {
      const { items, next } = await scores.read(after);
      return { items: items.flatMap(newRows), next };
    });
  }

  list.onChange = ({ listed, finished }) => (none.hidden = listed > 0 || !finished);
  void load();
  const about = note("Newest first. A score that you strike stops counting, in every table that is not final.");
  return [panel("Scores", about, actions(button("Refresh", load)), none, ...list.elements)];
}
