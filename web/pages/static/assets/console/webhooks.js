// A board's webhooks, each with the state of its deliveries.

/** @import { Client, Settings } from "../../client.js" */
import { noTimeout } from "../admin/boards.js";
import { askToConfirm } from "../ui/dialog.js";
import { element, setText } from "../ui/dom.js";
import { actions, button, note, Outcome, panel } from "../ui/form.js";
import { asSentence, formatCount, formatFacts, formatInstant } from "../ui/format.js";
import { editWebhook, EVENTS } from "./webhook-form.js";

/**
 * @typedef {object} Webhook
 * @property {string} name
 * @property {string} url
 * @property {string[]} types
 * @property {number} backlog
 * @property {number} [missed]
 * @property {string} [delivered_at]
 * @property {number} [failures]
 * @property {string} [retry_at]
 * @property {{at: string, message: string}} [last_error]
 */

const MAX_WEBHOOKS = 20;
const POLL_MS = 2_000;

/** @param {string} instant */
const when = (instant) => formatInstant(Date.parse(instant));

/**
 * @param {Client} admin
 * @param {Settings} settings
 */
export async function webhookPanels(admin, { name: board, announce }) {
  const list = element("ul", { class: "stack", "aria-label": "Webhooks" });
  const add = button("Add a webhook", () => editWebhook(admin, board, undefined, changed), { class: "primary" });
  const unannounced = element(
    "p",
    { class: "warning" },
    "No changes of rank are sent until you fill in “Places to announce” under ",
    element("a", { href: `#/${board}/settings` }, "Settings"),
    ".",
  );
  const [outcome, polling] = [new Outcome(), new Outcome()];
  /** @type {Map<string, ReturnType<typeof webhookItem>>} Items are updated in place, so that the focus stays. */
  const items = new Map();
  let reads = 0;

  async function refresh() {
    const current = ++reads;
    /** @type {{webhooks: Webhook[]}} */
    const { webhooks } = await admin.call("GET", ["boards", board, "webhooks"]);
    if (current !== reads) return;
    for (const [name, item] of items) {
      if (!webhooks.some((webhook) => webhook.name === name) && items.delete(name)) item.element.remove();
    }
    for (const [i, webhook] of webhooks.entries()) {
      const item = items.get(webhook.name) ?? webhookItem(admin, board, webhook, changed);
      if (!items.has(webhook.name)) list.insertBefore(item.element, list.children[i] ?? null);
      items.set(webhook.name, item);
      item.show(webhook);
    }
    list.hidden = webhooks.length === 0;
    add.hidden = webhooks.length >= MAX_WEBHOOKS;
    unannounced.hidden = Boolean(announce) || !webhooks.some(({ types }) => types.includes("rank.changed"));
    polling.show("");
  }

  const tryRefresh = () => refresh().catch((error) => polling.fail(error));

  /** @param {string} message */
  async function changed(message) {
    await tryRefresh();
    outcome.show(message);
    if (document.activeElement === document.body) add.focus(); // The item that had the focus is gone.
  }

  async function poll() {
    if (!add.isConnected) return;
    if (!document.hidden) await tryRefresh();
    setTimeout(poll, POLL_MS);
  }

  await refresh();
  setTimeout(poll, POLL_MS);
  const about = note("A webhook tells your own server when a period has its results, or when the top places change.");
  return [panel("Webhooks", about, unannounced, polling.element, list, outcome.element, actions(add))];
}

/**
 * @param {Client} admin
 * @param {string} board
 * @param {Webhook} webhook
 * @param {(message: string) => void} onChange
 */
function webhookItem(admin, board, webhook, onChange) {
  const { name } = webhook;
  const path = ["boards", board, "webhooks", name];
  const [address, state, lastError] = [note(), element("p", { class: "delivery" }), note()];
  const outcome = new Outcome();

  async function test() {
    outcome.show("Sending…");
    const { delivered, error } = await admin.call("POST", [...path, "test"], noTimeout());
    if (delivered) return "Your server took the test.";
    outcome.show(asSentence(`The test failed: ${error}`), "failed");
  }

  async function remove() {
    if (!(await askToConfirm(`Remove ${name}?`, "The events that are waiting for it are not sent.", "Remove"))) return;
    await admin.call("DELETE", path).catch((error) => error.code === "webhook_not_found" || Promise.reject(error));
    onChange("Removed.");
  }

  return {
    element: element(
      "li",
      { class: "stack item", "aria-label": name },
      element("h3", {}, element("bdi", {}, name)),
      address,
      state,
      lastError,
      actions(
        button("Send a test", () => outcome.run(test)),
        button("Change", () => editWebhook(admin, board, webhook, onChange)),
        button("Remove", () => outcome.run(remove), { class: "danger" }),
      ),
      outcome.element,
    ),
    /** @param {Webhook} latest */
    show(latest) {
      const { url, types, failures, last_error } = (webhook = latest);
      setText(address, formatFacts(url, ...types.map((type) => EVENTS[type] ?? type)));
      setText(state, describeDeliveries(latest));
      state.classList.toggle("warning", Boolean(failures));
      lastError.hidden = !last_error;
      if (last_error) setText(lastError, asSentence(`Last error, ${when(last_error.at)}: ${last_error.message}`));
    },
  };
}

/** @param {Webhook} webhook */
function describeDeliveries({ backlog, missed, delivered_at, failures, retry_at }) {
  return formatFacts(
    failures && "Failing",
    backlog ? `${formatCount(backlog, "event")} waiting` : "Nothing waiting",
    failures && retry_at && `Next try ${when(retry_at)}`,
    delivered_at ? `Last delivered ${when(delivered_at)}` : "Nothing delivered yet",
    missed && `${formatCount(missed, "event")} never sent`,
  );
}
