// The first three places, which end a quiz on the projector.

/** @import { View } from "../../client.js" */
import { element } from "../ui/dom.js";
import { PODIUM_PLACES, podiumSteps } from "../ui/podium.js";
import { scoreFormatter } from "../ui/score.js";
import { fitText } from "./fit.js";

export class Podium {
  #drawn = "";

  element = element("ol", { class: "podium", "aria-label": "Podium", hidden: "" });

  /** @param {View | undefined} view If undefined, the podium is hidden. */
  show(view) {
    const leaders = view?.standings?.entries.filter(({ rank }) => rank <= PODIUM_PLACES) ?? [];
    this.element.hidden = leaders.length === 0;
    const drawn = JSON.stringify([leaders, this.element.offsetWidth, innerHeight]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const steps = podiumSteps(leaders, scoreFormatter(view?.settings, view?.standings));
    this.element.replaceChildren(...steps);
    for (const step of steps) fitText(step, "p");
  }
}
