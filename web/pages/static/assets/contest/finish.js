// Reads the results that go with a view: a final period's, or a league player's of the period before.

/** @import { Client } from "../../client.js" */
/** @import { BoardState } from "../element.js" */
/** @import { Result } from "./types.js" */
import { backOff, Outage, Refusal } from "../../client.js";
import { PODIUM_PLACES } from "../ui/podium.js";
import { findOwnResult, readResults } from "./results.js";

/**
 * @typedef {object} Finish
 * @property {Result[]} results The best, of one group if the period was a league's.
 * @property {Result} [own] That of the viewer.
 * @property {boolean} [oneOfMany] Their tier had other groups.
 */

/** One more than a group can have, so that a page shows whether another group follows. */
const PAGE_SIZE = 101;
/** Each of a group's leaders takes a call of their own. */
const MAX_LEADERS = 6;
/** Results come soon after a period ends, or never. This many tries take over a minute. */
const MAX_TRIES = 30;

export class FinishReader {
  #onRead;
  #view = "";
  #rows = "";
  #reads = 0;
  /** @type {Finish | undefined} */
  #finish;

  /** @param {() => void} onRead */
  constructor(onRead) {
    this.#onRead = onRead;
  }

  /**
   * Returns what is known so far, and starts a read if the view calls for one.
   * @param {BoardState} shown
   * @param {Client} client
   * @param {string} [me]
   */
  get(shown, client, me) {
    const { board, table, scope = {}, standings } = shown;
    const wanted = standings?.final ? !table.segment && !scope.team : standings && me && scope.group_of === me;
    const view = wanted ? JSON.stringify([board, table.window, scope, me, standings?.period, standings?.final]) : "";
    // Results never change, but their players can be renamed, hidden or erased.
    const names = wanted && standings?.final ? standings.entries.map(({ player, name }) => [player, name]) : undefined;
    const rows = names ? JSON.stringify([standings?.total, names.slice(0, PAGE_SIZE)]) : "";
    if (view !== this.#view) this.stop();
    if (wanted && (view !== this.#view || rows !== this.#rows)) void this.#load(() => read(client, shown, me));
    [this.#view, this.#rows] = [view, rows];
    return this.#finish;
  }

  stop() {
    this.#reads++;
    this.#view = this.#rows = "";
    this.#finish = undefined;
  }

  /** @param {() => Promise<Finish | undefined>} readOnce */
  async #load(readOnce) {
    const current = ++this.#reads;
    for (let tries = 0; tries < MAX_TRIES && current === this.#reads; tries++) {
      const finish = await readOnce().catch((error) => {
        if (error instanceof Refusal) return { results: [] }; // The rows are worth showing without their results.
        if (!(error instanceof Outage)) throw error;
      });
      if (finish && current === this.#reads) {
        this.#finish = finish;
        return this.#onRead();
      }
      await backOff(tries);
    }
  }
}

/**
 * Gives nothing while the results are being recorded.
 * @param {Client} client
 * @param {BoardState} shown
 * @param {string} [me]
 * @returns {Promise<Finish | undefined>}
 */
async function read(client, { board, table, scope = {}, standings }, me) {
  const { final, entries = [] } = standings ?? {};
  const period = final ? standings?.period : "previous";
  const query = { window: table.window, period, of: scope.of, limit: scope.group_of ? 1 : PAGE_SIZE };
  const page = await readResults(client, board, query);
  if (!page) return undefined;
  const resultOf = (/** @type {string} */ player) => findOwnResult(client, board, player, page);
  const own = me && !scope.of && page.total > 0 ? await resultOf(me) : undefined;
  if (!final) return { results: [], own };
  if (scope.group_of) {
    const leaders = entries.filter(({ rank }) => rank <= PODIUM_PLACES).slice(0, MAX_LEADERS);
    const found = await Promise.all(leaders.map(({ player }) => resultOf(player)));
    const results = found.flatMap((result, i) => (result ? { ...result, name: leaders[i]?.name } : []));
    return { results: results.sort((a, b) => a.rank - b.rank), own };
  }
  const [first] = page.results;
  const oneOfMany = page.results.some(({ tier, group }) => tier === first?.tier && group !== first?.group);
  return { results: page.results.filter(({ group }) => group === first?.group), own, oneOfMany };
}
