// The service worker of a scorekeeper's page. If the server does not give the page, it answers with the copy that
// assets/score/offline.js stored. It leaves calls of the API alone. It is here because a worker controls only the pages
// under its own folder.

/**
 * @typedef {Event & {request: Request, clientId: string, resultingClientId: string,
 *   respondWith: (response: Promise<Response>) => void}} FetchEvent
 */

const PAGE_TIMEOUT_MS = 4000;

const { scope } = /** @type {any} */ (self).registration;
const api = new URL("v1/", location.href).href;
/** The pages that were opened from the copy. Their files come from it too, without another wait. */
const offlinePages = new Set();

/** @param {Request} request */
const storedCopy = (request) =>
  caches.match(request, { cacheName: `rankcast.${new URL(scope).pathname}`, ignoreSearch: true, ignoreVary: true });

/** @param {FetchEvent} event */
async function openPage({ request, resultingClientId }) {
  const fresh = fetch(request);
  /** @type {Promise<undefined>} */
  const timeout = new Promise((resolve) => setTimeout(resolve, PAGE_TIMEOUT_MS));
  const response = await Promise.race([fresh.catch(() => undefined), timeout]);
  const copy = response && response.status < 500 ? undefined : await storedCopy(request);
  if (copy) offlinePages.add(resultingClientId);
  return copy ?? fresh;
}

addEventListener("fetch", (untyped) => {
  const event = /** @type {FetchEvent} */ (untyped);
  const { request, clientId } = event;
  if (request.mode === "navigate") event.respondWith(openPage(event));
  else if (offlinePages.has(clientId) && !request.url.startsWith(api)) {
    event.respondWith(storedCopy(request).then((copy) => copy ?? fetch(request)));
  }
});
