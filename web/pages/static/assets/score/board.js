// What the scorekeeper's page knows of its board. The tab stores it, so that the page also opens with no network.

/** @import { Client, Settings } from "../../client.js" */
import { Outage } from "../../client.js";
import { storageItem } from "../ui/storage.js";

/** A smaller error is left alone. It may be the reply's delay, and the server allows a clock to be a minute ahead. */
const CLOCK_TOLERANCE_MS = 30_000;

export const boardName = location.pathname.split("/").at(-2) ?? "";
export const storedSettings = storageItem("sessionStorage", `settings.${boardName}`);

/** It dispatches `change` when the settings differ from those before. */
export class Board extends EventTarget {
  /** @type {Settings | undefined} */
  settings = JSON.parse(storedSettings.get() ?? "null") ?? undefined;
  /** How far the server's clock is ahead of the device's. */
  clockOffset = 0;

  /** @param {Client} client */
  constructor(client) {
    super();
    this.client = client;
  }

  /** Reads the settings and the server's clock. */
  async refresh() {
    const response = await this.client.request("GET", ["boards", boardName]);
    const offset = Date.parse(response.headers.get("Date") ?? "") - Date.now();
    /** @type {Settings} */
    const settings = await response.json().catch((cause) => {
      throw new Outage("The server cannot be reached.", { cause });
    });
    if (Math.abs(offset - this.clockOffset) > CLOCK_TOLERANCE_MS) this.clockOffset = offset;
    if (JSON.stringify(settings) !== JSON.stringify(this.settings)) {
      this.settings = settings;
      storedSettings.set(JSON.stringify(settings));
      this.dispatchEvent(new Event("change"));
    }
    return settings;
  }
}
