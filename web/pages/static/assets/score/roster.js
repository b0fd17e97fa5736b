// The players to choose from. The tab stores those that it has seen, so that they can be chosen with no network.

/** @import { Client, Settings } from "../../client.js" */
import { Outage, Refusal } from "../../client.js";
import { findPlayers } from "../admin/search.js";
import { displayName } from "../ui/format.js";
import { storageItem } from "../ui/storage.js";
import { boardName } from "./board.js";
import { areAlike, hasWordStarting, nameKey } from "./names.js";

/** @typedef {{player: string, name?: string, hidden?: boolean, isNew?: boolean}} Person A new one was added on this page. */

/** How many players are read ahead. The server's search finds the rest. */
const READ_AHEAD = 1000;
/** A page of the listing may be short. */
const MAX_PAGES = 10;

export const storedRoster = storageItem("sessionStorage", `roster.${boardName}`);

/**
 * Whether a typed name means a player: it is their name or their id.
 * @param {Person} person
 * @param {string} text
 */
const isCalled = (person, text) =>
  [person.player, person.name ?? "", displayName(person)].some((known) => nameKey(known) === nameKey(text));

/** @param {Person} person */
const withoutRow = ({ player, name, hidden, isNew }) => ({ player, name, hidden, isNew });

/**
 * Returns the player that a name added on this page stands for. Someone else may have added them meanwhile.
 * @param {Client} client
 * @param {Person} person
 * @returns {Promise<Person>}
 */
export async function identify(client, person) {
  if (!person.isNew) return person;
  const { players, settling, idChecked } = await findPlayers(client, boardName, {}, person.player);
  if (settling) throw new Outage("The server is still indexing the names.");
  const [known, another] = players.filter((found) => isCalled(found, person.player));
  if (another) throw new Refusal("invalid_request", `“${person.player}” fits more than one player. Choose which.`);
  if (known) return withoutRow(known);
  // The id may belong to someone who has another name, which must stay. A player with no name is shown by their id.
  return idChecked ? person : { ...person, name: undefined };
}

/**
 * After a failed read the known players still serve, and `identify` checks a new name before it is sent.
 * @param {unknown} error
 * @returns {undefined}
 */
function ignoreFailure(error) {
  if (!(error instanceof Outage || error instanceof Refusal)) throw error;
}

/** It dispatches `change` when it has read players from the server. */
export class Roster extends EventTarget {
  #client;
  #mayList = true;
  /** @type {Map<string, Person>} By id. */
  #people = new Map(JSON.parse(storedRoster.get() ?? "[]"));

  /** @param {Client} client */
  constructor(client) {
    super();
    this.#client = client;
  }

  /**
   * Replaces the known players with the first that the server lists.
   * @param {Settings} settings
   */
  async load(settings) {
    /** @type {Person[]} */
    const listed = [];
    const before = new Map(this.#people);
    /** @type {string | undefined} */
    let after;
    for (let pages = 0; pages === 0 || (after && pages < MAX_PAGES && listed.length < READ_AHEAD); pages++) {
      const page = await this.#readAhead(settings, after).catch(ignoreFailure);
      if (!page) return;
      listed.push(...page.entries);
      after = page.next;
    }
    // Those whom a search found meanwhile stay.
    for (const [id, person] of before) if (!person.isNew && this.#people.get(id) === person) this.#people.delete(id);
    this.#learn(listed);
  }

  /**
   * Asks the server for the players with such a name.
   * @param {string} name
   */
  async search(name) {
    const page = await this.#list({ name }).catch(ignoreFailure);
    if (page) this.#learn(page.entries);
  }

  /** @param {Person[]} people */
  remember(people) {
    for (const person of people) this.#people.set(person.player, withoutRow(person));
    storedRoster.set(JSON.stringify([...this.#people]));
  }

  /**
   * Sorts the known players by how a typed name fits them. A player is in one list at most, and each is in order of name.
   * @param {string} text
   */
  match(text) {
    /** @type {Record<"same" | "alike" | "starting", Person[]>} */
    const found = { same: [], alike: [], starting: [] };
    for (const person of this.#people.values()) {
      if (isCalled(person, text)) found.same.push(person);
      else if (areAlike(person.name || person.player, text)) found.alike.push(person);
      else if (hasWordStarting(displayName(person), text)) found.starting.push(person);
    }
    for (const people of Object.values(found)) people.sort((a, b) => displayName(a).localeCompare(displayName(b)));
    return found;
  }

  /** @param {Person[]} people The server's. They replace any who were added here under the same name. */
  #learn(people) {
    for (const [id, { isNew }] of this.#people) {
      if (isNew && people.some((person) => isCalled(person, id))) this.#people.delete(id);
    }
    this.remember(people);
    this.dispatchEvent(new Event("change"));
  }

  /**
   * A key that may not list every player reads the standings instead: of all time, if the board has that window.
   * @param {Settings} settings
   * @param {string | undefined} after
   * @returns {Promise<{entries: Person[], next?: string}>}
   */
  async #readAhead({ windows }, after) {
    const query = { limit: READ_AHEAD, after };
    try {
      if (this.#mayList) return await this.#list(query);
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== "forbidden") throw error;
      this.#mayList = false;
    }
    const window = windows.find((spec) => !(spec.every || spec.last || spec.sum))?.name;
    return this.#client.call("GET", ["boards", boardName, "entries"], { query: { ...query, window } });
  }

  /**
   * @param {import("../../client.js").Query} query
   * @returns {Promise<{entries: Person[], next?: string}>}
   */
  #list(query) {
    return this.#client.call("GET", ["boards", boardName, "players"], { query });
  }
}
