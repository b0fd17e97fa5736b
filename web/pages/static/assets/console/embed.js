// The code that shows a board on another site, with a preview, and the links to its pages.

/** @import { Client, Settings } from "../../client.js" */
import { viewerToken } from "../admin/boards.js";
import { BoardElement } from "../element.js";
import { copyFrom } from "../ui/clipboard.js";
import { element, setAttribute, setText } from "../ui/dom.js";
import { actions, button, checkbox, columns, field, integerInput, note, Outcome, panel, select } from "../ui/form.js";
import { formatInstant, formatWindow } from "../ui/format.js";
import { publicServer, withdrawableTokens } from "./sharing.js";

const TOKEN_TTLS = { "1d": "A day", "30d": "30 days", "365d": "A year" };

/**
 * @param {Client} admin
 * @param {Settings} settings
 */
export async function embedPanels(admin, settings) {
  const { server, warning } = await publicServer(admin, "Visitors cannot see it yet");
  const names = settings.windows.map(({ name }) => name);
  const titles = Object.fromEntries(settings.windows.map((spec) => [spec.name, formatWindow(spec)]));
  const window = select(names[0] ?? "", titles);
  const limit = integerInput(10, 1, 100);
  const controls = checkbox(false);
  const ttlSelect = select("30d", TOKEN_TTLS);
  const previewToken = settings.public ? "" : (await viewerToken(admin, settings.name, "12h")).token;
  /** @type {Awaited<ReturnType<typeof withdrawableTokens>> | undefined} A private board's key, made only on request. */
  let shared;
  const expiry = element("span", {}, "The board is private, so the code needs a token, which you can withdraw later.");
  const code = element("textarea", { readonly: "", rows: "4", class: "code", spellcheck: "false" });
  const preview = new BoardElement();
  const links = actions();
  const outcome = new Outcome();
  const codeField = field("Embed code", code);
  const makeButton = button("Make the code", () => outcome.run(make), { class: "primary" });
  const copyButton = button("Copy the code", () => outcome.run(copy), { class: "primary" });
  const linksPanel = panel("Or share a link", links, settings.public ? "" : note("Each link carries the token."));

  function draw() {
    if (!limit.reportValidity()) return;
    makeButton.hidden = settings.public || Boolean(shared);
    codeField.hidden = copyButton.hidden = linksPanel.hidden = !makeButton.hidden;
    const issued = shared?.tokens[ttlSelect.selectedIndex];
    const view = {
      window: window.value === names[0] ? "" : window.value,
      limit: limit.valueAsNumber === 10 ? "" : `${limit.valueAsNumber}`,
      token: issued?.token ?? "",
    };
    const attributes = { board: settings.name, controls: controls.checked ? "controls" : "", ...view };
    // Names, numbers and tokens have no character that HTML would need escaped.
    const written = Object.entries(attributes).map(([name, value]) => (value ? ` ${name}="${value}"` : ""));
    code.value = `<script type="module" src="${server}embed.js"></script>\n<rankcast-board${written.join("")}></rankcast-board>`;
    // The preview's own controls may have chosen a period or a segment, which the code does not have.
    for (const [name, value] of Object.entries({ ...attributes, token: previewToken, period: "", segment: "" })) {
      setAttribute(preview, name, value);
    }
    links.replaceChildren(
      link("Live page", view),
      link("Big screen", { screen: "big", ...view }),
      link("Stream overlay", { screen: "overlay", ...view }),
    );
    if (issued) {
      const end = formatInstant(Date.parse(issued.expires_at));
      const until = `until ${end}, or until you withdraw ${shared?.name} under Keys`;
      setText(expiry, `Whoever has the code can watch this private board ${until}.`);
    }
    outcome.show("");
  }

  /** @type {(label: string, parameters: Record<string, string>) => HTMLElement} */
  function link(label, parameters) {
    const url = new URL(`b/${settings.name}`, server);
    for (const [name, value] of Object.entries(parameters)) if (value) url.searchParams.set(name, value);
    return element("a", { class: "button", href: url.href, target: "_blank" }, label);
  }

  /** Gets a token for every lifetime, so that the code always has that of the selected one. */
  async function make() {
    if (!limit.reportValidity()) return;
    shared = await withdrawableTokens(admin, "embed", settings.name, Object.keys(TOKEN_TTLS));
    draw();
    copyButton.focus();
  }

  async function copy() {
    if (!limit.reportValidity()) return;
    return copyFrom(code, "code", "Paste it into your page’s HTML.");
  }

  window.onchange = limit.onchange = controls.onchange = ttlSelect.onchange = draw;
  draw();
  return [
    panel(
      "Put it on your site",
      columns(
        field("Window", window),
        field("Rows", limit),
        settings.public ? "" : field("The token lasts", ttlSelect, expiry),
      ),
      field("Let viewers choose the window, period and segment", controls),
      codeField,
      warning,
      actions(makeButton, copyButton),
      outcome.element,
    ),
    element("h2", {}, "Preview"),
    preview,
    linksPanel,
  ];
}
