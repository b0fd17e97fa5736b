// Stores the page's own files, from which score-worker.js opens it when there is no network.

import { ownServer } from "../../client.js";

/** Browsers allow this only over HTTPS and on localhost. Without it entries still wait, but a reload needs the server. */
export async function keepPageForOffline() {
  if (!navigator.serviceWorker) return;
  const worker = new URL("score-worker.js", ownServer).href;
  const { trustedTypes } = /** @type {any} */ (window);
  const script = trustedTypes?.createPolicy("score-worker", { createScriptURL: () => worker }).createScriptURL("");
  const loaded = performance.getEntriesByType("resource").map(({ name }) => name);
  const files = loaded.filter((url) => url.startsWith(`${ownServer}assets/`) || url === `${ownServer}client.js`);
  try {
    // addAll stores all the files or none, so they are of one release.
    const cache = await caches.open(`rankcast.${location.pathname}`);
    await cache.addAll([location.pathname, ...new Set(files)]);
    await navigator.serviceWorker.register(script ?? worker, { scope: location.pathname });
  } catch {
    // There is no network now, or the browser blocks storage. Any earlier copy stays.
  }
}
