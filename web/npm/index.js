// The package's names. Their source is that of the server's /client.js.

export { Client } from "../pages/static/assets/client/client.js";
export { Outage, Refusal } from "../pages/static/assets/client/errors.js";

/** @typedef {import("../pages/static/assets/client/types.js").Entry} Entry */
/** @typedef {import("../pages/static/assets/client/types.js").Frame} Frame */
/** @typedef {import("../pages/static/assets/client/types.js").Me} Me */
/** @typedef {import("../pages/static/assets/client/types.js").Query} Query */
/** @typedef {import("../pages/static/assets/client/types.js").Receipt} Receipt */
/** @typedef {import("../pages/static/assets/client/types.js").Score} Score */
/** @typedef {import("../pages/static/assets/client/types.js").Settings} Settings */
/** @typedef {import("../pages/static/assets/client/types.js").Standing} Standing */
/** @typedef {import("../pages/static/assets/client/types.js").Standings} Standings */
/** @typedef {import("../pages/static/assets/client/types.js").View} View */
