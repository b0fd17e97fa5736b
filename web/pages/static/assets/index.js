// The list of the boards that the caller may read.

/** @import { Settings } from "../client.js" */
import { Refusal } from "../client.js";
import { clientFromURL, linkTo, urlToken } from "./link.js";
import { noBoards, onlyPublicBoards, refused, unreachable } from "./messages.js";
import { boardCard } from "./ui/card.js";
import { byId } from "./ui/dom.js";
import { Notice } from "./ui/notice.js";

const RETRY_MS = 3_000;

const list = byId("boards");
const more = byId("more");
const notice = new Notice();

/**
 * Appends a page of boards. It retries while the server is unreachable or the list is empty.
 * @param {string} [after]
 */
async function load(after) {
  more.onclick = null;
  try {
    const client = clientFromURL();
    const response = await client.request("GET", ["boards"], { query: { after } });
    /** @type {{boards: Settings[], next?: string}} */
    const { boards, next } = await response.json();
    const isRejected = urlToken && (!client.token || response.headers.has("WWW-Authenticate"));
    list.append(...boards.map((settings) => boardCard(client, settings, linkTo)));
    more.hidden = !next;
    more.onclick = () => load(next);
    const empty = list.childElementCount === 0 && !next;
    notice.show(isRejected ? onlyPublicBoards : empty ? noBoards : undefined);
    if (empty) setTimeout(load, RETRY_MS);
  } catch (error) {
    notice.show(error instanceof Refusal ? refused(error, Boolean(urlToken)) : unreachable);
    if (!(error instanceof Refusal)) setTimeout(load, RETRY_MS, after);
  }
}

byId("main").append(notice.element);
await load();
