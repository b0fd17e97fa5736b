// Starts the installed Chromium, or Firefox if $RANKCAST_TEST_BROWSER is "firefox".

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const isFirefox = process.env.RANKCAST_TEST_BROWSER === "firefox";

/** Stops Chromium from drawing an invisible toolbar for each test, which is a third of its work. */
const CHROMIUM_FLAGS = [
  "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton," +
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess,RenderDocument,PaintHolding,Translate",
];

/** Turns off the background networking that Playwright leaves on. The tests need no DNS, so that is off too. */
const FIREFOX_PREFERENCES = {
  "app.normandy.enabled": false,
  "browser.chrome.site_icons": false, // A host page has no icon, and its policy forbids the request for one.
  "browser.region.network.url": "",
  "browser.region.update.enabled": false,
  "browser.topsites.contile.enabled": false,
  "dom.push.connection.enabled": false,
  "extensions.blocklist.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "network.captive-portal-service.enabled": false,
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
};

export async function launchBrowser() {
  if (!isFirefox) {
    const { chromium } = await import("playwright-core");
    const apps = ["Chromium", "Google Chrome"].map((app) => `${app}.app/Contents/MacOS/${app}`);
    const commands = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
    const executablePath = find("CHROMIUM", commands, apps);
    return chromium.launch({ executablePath, args: CHROMIUM_FLAGS });
  }
  // This is an earlier playwright-core. Version 1.66 needs emulation.setMediaFeaturesOverride, which Firefox 153 lacks.
  const { firefox } = await import("playwright-firefox-esr");
  return firefox.launch({
    // This channel drives a stock Firefox, over WebDriver BiDi. The default needs Playwright's own build.
    channel: "moz-firefox",
    executablePath: find("FIREFOX", ["firefox-esr", "firefox"], ["Firefox.app/Contents/MacOS/firefox"]),
    firefoxUserPrefs: FIREFOX_PREFERENCES,
    // Without this, a released Firefox ignores services.settings.server.
    env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
  });
}

function find(variable, commands, macApps) {
  if (process.env[variable]) return process.env[variable];
  const within = (folders, names) => folders.flatMap((folder) => names.map((name) => join(folder, name)));
  const paths = [
    ...within((process.env.PATH ?? "").split(delimiter), commands),
    ...within(["/Applications", `${process.env.HOME}/Applications`], macApps),
  ];
  const found = paths.find((path) => existsSync(path));
  assert.ok(found, `${commands[0]} was not found: install it, or set ${variable} to its path`);
  return found;
}
