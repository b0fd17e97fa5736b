// The dialog that adds or changes a webhook, and the one that shows its secret.

/** @import { Client } from "../../client.js" */
/** @import { Webhook } from "./webhooks.js" */
import { Refusal } from "../../client.js";
import { boardNameInput } from "../admin/boards.js";
import { copyFrom } from "../ui/clipboard.js";
import { openDialog } from "../ui/dialog.js";
import { element } from "../ui/dom.js";
import { actions, button, checkbox, field, FieldRefusal, form, input, note, Outcome, submit } from "../ui/form.js";
import { asSentence } from "../ui/format.js";

/** @type {Record<string, string>} */
export const EVENTS = { "period.final": "A period’s results", "rank.changed": "Changes of rank" };

/**
 * @param {Client} admin
 * @param {string} board
 * @param {Webhook | undefined} saved Without one, it adds a webhook.
 * @param {(message: string) => void} onSave
 */
export function editWebhook(admin, board, saved, onSave) {
  const name = Object.assign(boardNameInput(), { value: saved?.name ?? "", autofocus: !saved });
  const url = input(saved?.url, { type: "url", required: "", maxlength: "2000" });
  const events = Object.entries(EVENTS).map(([type, label]) => {
    return { type, label, box: checkbox(saved?.types.includes(type) ?? true) };
  });
  const newSecret = checkbox(false);

  async function save() {
    const types = events.filter(({ box }) => box.checked).map(({ type }) => type);
    if (types.length === 0) throw new FieldRefusal(events[0]?.box ?? url, "Tick at least one thing to send.");
    if (!saved) await refuseTakenName();
    const body = { url: url.value.trim(), types, new_secret: newSecret.checked };
    const { secret } = await admin.call("PUT", ["boards", board, "webhooks", name.value], { body }).catch((error) => {
      const isAboutURL = error instanceof Refusal && /^url\b/.test(error.message);
      throw isAboutURL ? new FieldRefusal(url, asSentence(error.message.replace(/^url(: )?/, subject))) : error;
    });
    dialog.close();
    onSave(saved ? "Changed." : "Added.");
    if (secret) showSecret(name.value, secret);
  }

  /** The call that adds a webhook would change one of the same name. */
  async function refuseTakenName() {
    /** @type {{webhooks: Webhook[]}} */
    const { webhooks } = await admin.call("GET", ["boards", board, "webhooks"]);
    if (!webhooks.some((webhook) => webhook.name === name.value)) return;
    throw new FieldRefusal(name, `There is a webhook called ${name.value} already. Choose another name.`);
  }

  const dialog = openDialog(
    saved ? `Change ${saved.name}` : "Add a webhook",
    form(
      save,
      saved ? "" : field("Name", name, "Letters, digits, - and _."),
      field("Address", url, "Such as https://example.com/rankcast."),
      element("fieldset", {}, element("legend", {}, "What to send"), ...events.map((one) => field(one.label, one.box))),
      saved ? field("Make a new secret", newSecret, "The old one stops working at once.") : "",
      actions(submit(saved ? "Save" : "Add")),
    ),
  );
}

/** @type {(match: string, colon?: string) => string} The server writes "url must…", or "url: " before a whole clause. */
const subject = (_, colon) => (colon ? "" : "The address");

/**
 * @param {string} name
 * @param {string} secret
 */
function showSecret(name, secret) {
  const text = element("textarea", { readonly: "", rows: "2", class: "code", spellcheck: "false" }, secret);
  const outcome = new Outcome();
  const copy = () => outcome.run(() => copyFrom(text, "secret", "Give it to your server."));
  const dialog = openDialog(
    `The secret of ${name}`,
    element("p", { class: "warning" }, "Copy it now. It is not shown again."),
    field("Secret", text),
    note("Your server uses it to check that each event came from this board."),
    actions(
      button("Copy the secret", copy, { class: "primary", autofocus: "" }),
      button("Done", () => dialog.close()),
    ),
    outcome.element,
  );
}
