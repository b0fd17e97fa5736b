// Opens pages that fail the test on any error.

import assert from "node:assert/strict";
import { after, before, describe } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { setTimeout as sleep } from "node:timers/promises";
import axe from "axe-core";
import { isFirefox, launchBrowser } from "./launch.js";
import { Server } from "./server.js";

const TIMEOUT_MS = 30_000;
const FAILED_SOCKET = /^(Firefox can’t establish a connection to the server at|The connection to) ws:/;

/**
 * Runs some tests side by side, with one server and one browser between them. `define` gets `{server, open}`, where
 * `open(t, url, options)` is `openPage`. The server gets `flags`.
 */
export function suite(name, define, flags = []) {
  // Firefox gives key presses only to the window that is in front.
  describe(name, { concurrency: isFirefox ? 1 : 3 }, () => {
    const server = new Server(...flags);
    let browser;
    const launch = async () => (browser = await launchBrowser());
    before(() => Promise.all([server.start(), launch()]));
    after(() => Promise.all([browser?.close(), server.close()]));
    define({ server, open: (t, url, options) => openPage(t, browser, url, { api: server.url, ...options }) });
  });
}

/**
 * Opens `url` for the length of test `t`, which fails if the page throws, breaks its content security policy, asks
 * a host other than its own and `api` for anything, or sends a referrer. `prepare` gets the page before it loads.
 */
async function openPage(t, browser, url, { api, prepare, ...options }) {
  const context = await browser.newContext({
    locale: "en-US",
    timezoneId: "UTC",
    viewport: { width: 800, height: 600 },
    ...options,
  });
  const page = await context.newPage();
  const problems = [];
  const checkHost = (target) => {
    if (![url, api].some((own) => new URL(own).host === new URL(target).host)) problems.push(`request to ${target}`);
  };
  // Firefox reports a socket that failed as an error too, though no script threw one.
  page.on("pageerror", ({ message }) => FAILED_SOCKET.test(message) || problems.push(message));
  page.on("websocket", (socket) => checkHost(socket.url()));
  page.on("request", (request) => {
    checkHost(request.url());
    if (request.headers().referer) problems.push(`referrer sent to ${request.url()}`);
  });
  await page.exposeFunction("reportViolation", (directive) => problems.push(`violation of ${directive}`));
  await page.addInitScript(() =>
    addEventListener("securitypolicyviolation", (event) => window.reportViolation(event.violatedDirective)),
  );
  t.after(async () => {
    await context.close();
    assert.deepEqual(problems, []);
  });
  await prepare?.(page);
  await page.goto(url);
  return page;
}

/** Waits until `read` gives `want`, and fails with the difference if it never does. */
export async function eventually(read, want) {
  const deadline = Date.now() + TIMEOUT_MS;
  let got = await read();
  while (!isDeepStrictEqual(got, want) && Date.now() < deadline) {
    await sleep(25);
    got = await read();
  }
  assert.deepEqual(got, want);
}

/** Waits until the visible table reads as `want`, with a row such as "1 Ann 130". */
export function expectRows(page, want) {
  const read = (rows) =>
    rows.map((row) =>
      [...row.querySelectorAll(".badge, .reason, bdi, .tiebreak, .score")]
        .filter((cell) => cell.checkVisibility())
        .map((cell) => cell.textContent)
        .join(" "),
    );
  return eventually(() => page.locator("tbody tr:visible").evaluateAll(read), want);
}

/** Waits until the elements of a locator read as `want`. */
function expectTexts(locator, want) {
  return eventually(async () => (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, " ")), want);
}

/** Waits until the visible elements that match read as `want`. */
export const expectAll = (page, selector, want) => expectTexts(page.locator(`${selector}:visible`), want);

/** Waits until exactly one visible element matches, and reads as `want`. */
export const expectText = (page, selector, want) => expectAll(page, selector, [want]);

export function expectState(page, want) {
  return expectText(page, "[role=status]", want);
}

export function expectNotice(page, want) {
  return expectText(page, ".notice h2", want);
}

/** Fails if axe-core finds anything serious. */
export async function expectAccessible(page) {
  if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ preload: false, resultTypes: ["violations"] }));
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
    [],
  );
}

/** Fails if axe-core finds anything serious in either colour scheme, or if the page is wider than its window. */
export async function expectAccessibleAndFits(page) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await expectAccessible(page);
  }
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page scrolls sideways");
}

/** Presses a button by keyboard, once it takes presses. */
export async function press(scope, name) {
  await scope.getByRole("button", { name, exact: true, disabled: false }).press("Enter");
}

/** Confirms the dialog that a destructive action opens. */
export const confirm = (page, verb) => press(page.getByRole("alertdialog"), verb);

export async function unlock(page, key) {
  await page.getByLabel("Admin key").fill(key);
  await page.keyboard.press("Enter");
}

/** Waits until the items of a labelled list read as `want`. */
export function expectList(page, label, want) {
  return expectTexts(page.getByRole("list", { name: label, exact: true }).getByRole("listitem"), want);
}
