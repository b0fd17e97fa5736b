// Rankcast's client for browsers. This address and these names are stable; the files under assets are not.

export { Client } from "./assets/client/client.js";
export { Outage, Refusal } from "./assets/client/errors.js";

/** @typedef {import("./assets/client/types.js").Entry} Entry */
/** @typedef {import("./assets/client/types.js").Frame} Frame */
/** @typedef {import("./assets/client/types.js").Me} Me */
/** @typedef {import("./assets/client/types.js").Query} Query */
/** @typedef {import("./assets/client/types.js").Settings} Settings */
/** @typedef {import("./assets/client/types.js").Standings} Standings */
/** @typedef {import("./assets/client/types.js").View} View */
