// Rankcast's client. The server joins this file and its imports into one, so a saved copy works by itself.
// The pages import only this file, because the modules behind it would give them second copies of its classes.

import { checkToken, Client } from "./assets/client/client.js";
import { backOff, Outage, Refusal } from "./assets/client/errors.js";

/** The server's URL. It is relative to this file, so that a proxy may serve Rankcast under a path. */
const ownServer = new URL(".", import.meta.url);
Client.defaults.server = ownServer;

// These names are stable.
export { Client, Outage, Refusal };
// These are for Rankcast's own pages, and may change.
export { backOff, checkToken, ownServer };

/** @typedef {import("./assets/client/types.js").Entry} Entry */
/** @typedef {import("./assets/client/types.js").Frame} Frame */
/** @typedef {import("./assets/client/types.js").Me} Me */
/** @typedef {import("./assets/client/types.js").Query} Query */
/** @typedef {import("./assets/client/types.js").Settings} Settings */
/** @typedef {import("./assets/client/types.js").Standings} Standings */
/** @typedef {import("./assets/client/types.js").View} View */
