// The first three places, which end a quiz on the projector. Its styles are in audience.css.

/** @import { View } from "../../client.js" */
import { element } from "../ui/dom.js";
import { formatInteger, nameAndTag } from "../ui/format.js";
import { scoreFormatter } from "../ui/score.js";
import { fitText } from "./fit.js";

const PLACES = 3;
const NAMES_PER_PLACE = 3;

export class Podium {
  #drawn = "";

  element = element("ol", { class: "podium", "aria-label": "Podium", hidden: "" });

  /** @param {View | undefined} view If undefined, the podium is hidden. */
  show(view) {
    const leaders = view?.standings?.entries.filter(({ rank }) => rank <= PLACES) ?? [];
    this.element.hidden = leaders.length === 0;
    const drawn = JSON.stringify([leaders, this.element.offsetWidth, innerHeight]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const formatScore = scoreFormatter(view?.settings, view?.standings);
    const firstOfEachRank = leaders.filter(({ rank }, index) => rank !== leaders[index - 1]?.rank);
    const steps = firstOfEachRank.map(({ rank, exactScore }) => {
      const tied = leaders.filter((entry) => entry.rank === rank).map(nameAndTag);
      const names = tied
        .slice(0, NAMES_PER_PLACE)
        .map(({ name, tag }) => element("p", {}, element("bdi", {}, name), element("span", { class: "guest-tag" }, tag)));
      if (tied.length > NAMES_PER_PLACE) names.push(element("p", {}, "and more"));
      const step = element("div", {}, element("b", {}, formatInteger(rank)), formatScore(exactScore));
      return element("li", { "data-rank": `${rank}` }, ...names, step);
    });
    this.element.replaceChildren(...steps);
    for (const step of steps) fitText(step, "p");
  }
}
