// The code that shows a board on another site, with a preview, and the links to its pages.

/** @import { Client, Settings } from "../../client.js" */
import { viewerToken } from "../admin/boards.js";
import { ownServer } from "../client/client.js";
import { BoardElement } from "../element.js";
import { element, setAttribute } from "../ui/dom.js";
import { actions, button, checkbox, columns, field, note, Outcome, panel, select, wholeInput } from "../ui/form.js";
import { formatWindow } from "../ui/format.js";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/**
 * @param {Client} admin
 * @param {Settings} settings
 */
export async function embedPanels(admin, settings) {
  const { public_url, loopback } = await admin.call("GET", ["server"]);
  // A server that was told no address of its own is at least reachable where this page found it.
  const server = loopback ? ownServer : new URL(`${public_url}/`);
  const names = settings.windows.map(({ name }) => name);
  const window = select(names[0] ?? "", Object.fromEntries(names.map((name) => [name, formatWindow(name)])));
  const limit = wholeInput(10, 1, 100);
  const controls = checkbox(false);
  const life = select("30d", { "1d": "A day", "30d": "30 days", "365d": "A year" });
  const code = element("textarea", { readonly: "", rows: "4", class: "code", spellcheck: "false" });
  const preview = new BoardElement();
  const links = actions();
  const outcome = new Outcome();
  let token = "";

  function draw() {
    const attributes = {
      board: settings.name,
      window: window.value === names[0] ? "" : window.value,
      limit: limit.validity.valid && limit.valueAsNumber !== 10 ? `${limit.valueAsNumber}` : "",
      controls: controls.checked ? "controls" : "",
      token,
    };
    // Names, numbers and tokens have no character that HTML would need escaped.
    const written = Object.entries(attributes).map(([name, value]) => (value ? ` ${name}="${value}"` : ""));
    code.value = `<script type="module" src="${server}embed.js"></script>\n<rankcast-board${written.join("")}></rankcast-board>`;
    for (const [name, value] of Object.entries(attributes)) setAttribute(preview, name, value);
    links.replaceChildren(link("Live page", ""), link("Big screen", "big"), link("Stream overlay", "overlay"));
  }

  /** @type {(label: string, screen: string) => HTMLElement} */
  function link(label, screen) {
    const url = new URL(`b/${settings.name}`, server);
    for (const [name, value] of Object.entries({ screen, token })) if (value) url.searchParams.set(name, value);
    return element("a", { class: "button", href: url.href, target: "_blank" }, label);
  }

  async function renewToken() {
    if (!settings.public) ({ token } = await viewerToken(admin, settings.name, life.value));
    draw();
  }

  async function copy() {
    code.select();
    try {
      await navigator.clipboard.writeText(code.value);
      return "Copied. Paste it into your page’s HTML.";
    } catch {
      return "The code is selected: copy it with Ctrl+C or ⌘C."; // There is no clipboard over plain HTTP.
    }
  }

  window.onchange = limit.onchange = controls.onchange = draw;
  life.onchange = () => renewToken().catch((error) => outcome.fail(error));
  await renewToken();
  const tokenHint = "Whoever has the code can watch this private board until then.";
  const localOnly =
    "This address works only on the server’s own computer. For a real site, start the server with --public-url.";
  return [
    panel(
      "Put it on your site",
      columns(
        field("Window", window),
        field("Rows", limit),
        settings.public ? "" : field("The token lasts", life, tokenHint),
      ),
      field("Let viewers choose the window, period and segment", controls),
      field("Embed code", code),
      LOOPBACK.test(server.hostname) ? element("p", { class: "warning" }, localOnly) : "",
      actions(button("Copy the code", () => outcome.run(copy), { class: "primary" })),
      outcome.element,
    ),
    preview,
    panel("Or share a link", links, settings.public ? "" : note("Each link carries the token.")),
  ];
}
