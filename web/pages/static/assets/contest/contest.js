// What a contest adds to a board: tabs for groups and teams, a group's zones, and a final period's podium and prizes.
// Its styles are in contest.css.

/** @import { Client, Entry } from "../../client.js" */
/** @import { BoardState } from "../element.js" */
/** @import { ScoreFormatter } from "../ui/score.js" */
/** @import { Finish } from "./finish.js" */
/** @import { Note } from "./row-note.js" */
/** @import { Result } from "./types.js" */
/** @import { Asked } from "./view.js" */
import { element, setText } from "../ui/dom.js";
import { windowOf } from "../ui/format.js";
import { podiumSteps } from "../ui/podium.js";
import { FinishReader } from "./finish.js";
import { describeFinish, describeZones, zonesOf } from "./league.js";
import { leaguePlayer, ranksTeams } from "./view.js";

export class Contest {
  #onPick;
  #reader;
  #tabs = { group: tab("", "My group"), players: tab("players", "Players"), teams: tab("teams", "Teams") };
  #tabList = element(
    "div",
    { class: "tabs", role: "radiogroup", "aria-label": "Ranking" },
    ...Object.values(this.#tabs).map(({ label }) => label),
  );
  #back = element("button", { type: "button" }, "All teams");
  #title = element("bdi");
  #zones = { promote: element("span", { "data-zone": "promote" }), demote: element("span", { "data-zone": "demote" }) };
  #caption = element("p", { class: "caption", part: "caption" }, this.#title, ...Object.values(this.#zones));
  #bar = element("div", { class: "contest-bar" }, this.#tabList, this.#back, this.#caption);
  #podium = element("ol", { class: "podium", part: "podium", "aria-label": "Podium" });
  #changed = element("p", { class: "changed" }, "The table below has changed since these results were recorded.");
  #own = element("p", { class: "own-result", part: "result" });
  /** @type {Finish | undefined} */
  #drawn;
  /** Whether the viewer opened a team, so that the focus should follow. */
  #opening = false;

  element = element("div", { class: "contest", hidden: "" }, this.#bar, this.#podium, this.#own, this.#changed);

  /**
   * @param {(change: Asked) => void} onPick An empty value means the default.
   * @param {() => void} redraw
   */
  constructor(onPick, redraw) {
    this.#onPick = onPick;
    this.#reader = new FinishReader(redraw);
    this.#tabList.onchange = ({ target }) => onPick({ of: /** @type {HTMLInputElement} */ (target).value, team: "" });
    this.#back.onclick = () => {
      onPick({ of: "teams", team: "" });
      this.#tabs.teams.radio.focus({ preventScroll: true });
    };
  }

  /**
   * Draws what goes above the rows, and returns what each row should say.
   * @param {BoardState} shown
   * @param {{asked: Asked, client: Client, formatScore: ScoreFormatter, controls: boolean}} options
   * @returns {(entry: Entry) => Note}
   */
  show(shown, { asked, client, formatScore, controls }) {
    const { scope = {}, standings } = shown;
    const finish = this.#reader.get(shown, client, asked.me);
    this.#showTabs(shown, asked, controls);
    this.#showCaption(shown, finish);
    this.#showFinish(shown, finish, formatScore);
    this.#bar.hidden = [this.#tabList, this.#back, this.#caption].every(({ hidden }) => hidden);
    this.element.hidden = [this.#bar, this.#podium, this.#own].every(({ hidden }) => hidden);
    if (this.#opening) this.#back.focus();
    this.#opening = false;

    // Once a period is final its results say who moved, and moderation can make its rows differ from them.
    const zones = standings?.league && !standings.final ? zonesOf(standings) : undefined;
    // Of a league only some results are read, so its prizes stay on the podium.
    const prizes = new Map(finish?.results.filter(({ group }) => !group).map(({ player, prize }) => [player, prize]));
    return ({ player }) => ({
      zone: zones?.get(player),
      prize: prizes.get(player),
      onOpen: scope.of && controls ? () => this.#open(player) : undefined,
    });
  }

  stop() {
    this.#reader.stop();
  }

  /** @param {string} team */
  #open(team) {
    this.#opening = true;
    this.#onPick({ team });
  }

  /** @type {(shown: BoardState, asked: Asked, controls: boolean) => void} */
  #showTabs(shown, asked, controls) {
    const { scope = {}, settings } = shown;
    const { group, players, teams } = this.#tabs;
    const player = leaguePlayer(asked, settings);
    group.label.hidden = !player;
    setText(group.text, player === asked.me ? "My group" : "Group");
    teams.label.hidden = !ranksTeams(settings, windowOf(shown));
    // Without a group to tell it from, the players' tab is the default.
    players.radio.value = player ? "players" : "";
    this.#tabList.hidden = !controls || (group.label.hidden && teams.label.hidden);
    (scope.of || scope.team ? teams : scope.group_of ? group : players).radio.checked = !this.#tabList.hidden;
    this.#back.hidden = !controls || !scope.team;
  }

  /** @type {(shown: BoardState, finish?: Finish) => void} */
  #showCaption({ scope = {}, settings, standings }, finish) {
    const tier = standings?.league?.tier ?? finish?.results[0]?.tier;
    // Above the whole table, the tier is only that of the podium.
    const podium = tier && `Winners in ${tier}${finish?.oneOfMany ? ", group 1" : ""}`;
    const title = scope.team ?? (scope.group_of ? tier : podium);
    const zones = standings && !standings.final ? describeZones(standings, settings?.league) : undefined;
    setText(this.#title, title ?? "");
    setText(this.#zones.promote, zones?.promote ?? "");
    setText(this.#zones.demote, zones?.demote ?? "");
    this.#caption.hidden = !title;
  }

  /** @type {(shown: BoardState, finish: Finish | undefined, formatScore: ScoreFormatter) => void} */
  #showFinish({ settings, standings }, finish, formatScore) {
    if (finish !== this.#drawn) this.#podium.replaceChildren(...podiumSteps(finish?.results ?? [], formatScore));
    this.#drawn = finish;
    this.#podium.hidden = this.#podium.childElementCount === 0;
    this.#changed.hidden = this.#podium.hidden || !hasChanged(finish?.results ?? [], standings?.entries ?? []);
    this.#own.hidden = !finish?.own;
    if (!finish?.own) return;
    setText(this.#own, `${standings?.final ? "Your result" : "Last time"}: ${describeFinish(finish.own, settings?.league)}`);
  }
}

/**
 * Reports whether moderation has given a row another rank than its result has. A group's ranks are not the table's.
 * @param {Result[]} results
 * @param {Entry[]} entries
 */
function hasChanged(results, entries) {
  const ranks = new Map(entries.map(({ player, rank }) => [player, rank]));
  return results.some(({ player, rank, group }) => !group && rank !== (ranks.get(player ?? "") ?? rank));
}

/**
 * @param {string} value
 * @param {string} name
 */
function tab(value, name) {
  const [radio, text] = [element("input", { type: "radio", name: "of", value }), element("span", {}, name)];
  return { radio, text, label: element("label", {}, radio, text) };
}
