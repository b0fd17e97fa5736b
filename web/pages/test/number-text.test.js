// These modules use no DOM, so they are tested without a browser.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { exact, exactText } from "../static/assets/ui/exact-json.js";
import { explain } from "../static/assets/ui/explain.js";
import { parseNumber } from "../static/assets/ui/number-text.js";

const LOCALES = [
  "en-US",
  "de-DE",
  "de-CH",
  "de-AT",
  "fr-FR",
  "es-ES",
  "sv-SE",
  "en-IN",
  "ar-EG",
  "fa-IR",
  "he-IL",
  "bn-BD",
];
const TIME = { kind: "time" };
const MONEY = { kind: "number", prefix: "R$ ", suffix: " (net)" };

describe("a typed number", () => {
  it("is read back as any locale shows it, with every digit", () => {
    let seed = 17n;
    const random = (limit) => ((seed = (seed * 6364136223846793005n + 1442695040888963407n) % 2n ** 64n) >> 8n) % limit;
    for (const locale of LOCALES) {
      for (let i = 0; i < 60; i++) {
        const decimals = Number(random(7n));
        const units = `${1n + random(10n ** (1n + random(16n)))}`.padStart(decimals + 1, "0");
        const unsigned = decimals ? `${units.slice(0, -decimals)}.${units.slice(-decimals)}` : units;
        const digits = (random(3n) ? "" : "-") + unsigned;
        const shown = new Intl.NumberFormat(locale, {
          minimumFractionDigits: decimals,
          maximumFractionDigits: 6,
        }).format(digits);
        assert.equal(parseNumber(shown, {}, locale), digits, `${shown} in ${locale}`);
      }
    }
  });

  it("may be written in the other ways that have one reading", () => {
    for (const [locale, typed, want, format] of [
      ["de", "2.100", "2100"],
      ["de", "12,5", "12.5"],
      ["de", "2100", "2100"],
      ["de", "2 100", "2100"],
      ["es", "2.100", "2100"],
      ["fr", "12.5", "12.5"],
      ["de-CH", "2'100.5", "2100.5"],
      ["en", " +007 ", "7"],
      ["en", ".5", "0.5"],
      ["en", "−１２３", "-123"],
      ["pt-BR", "-R$ 1.250,50 (net)", "-1250.50", MONEY],
      ["pt-BR", "R$-3", "-3", MONEY],
      ["en", "5,000", "5000", { kind: "number", suffix: ",000" }],
      ["en", "e", "0", { kind: "par" }],
      ["de", "1:23.456", "83.456", TIME],
      ["de", "9,580", "9.580", TIME],
      ["de", "9.58", "9.58", TIME],
    ]) {
      assert.equal(parseNumber(typed, { format }, locale), want, `${typed} in ${locale}`);
    }
  });

  it("is refused if it has two readings, or none", () => {
    for (const [locale, typed, format] of [
      ["de", "12.5"],
      ["de", "0.125"],
      ["de", "1,234.5"],
      ["fr", "1.250"],
      ["de", "9.580", TIME],
      ["en", "1:75", TIME],
      ["en", "--3", MONEY],
      ...["", "-", ".", "12,5", "1,00,0", "1 2", "1.2.3", "1e3", "0x10", "1:30", "E", "5 km", "1\n2", "2²"].map(
        (text) => ["en", text],
      ),
    ]) {
      assert.throws(() => parseNumber(typed, { format }, locale), /^Refusal: Write a/, `${typed} in ${locale}`);
    }
  });

  it("is sent with every digit", () => {
    const body = { b: [exact("9007199254.740991"), exact("0.10")], a: 'x"', left: undefined, none: null };
    assert.equal(exactText(body), '{"a":"x\\"","b":[9007199254.740991,0.1],"none":null}');
  });
});

describe("an error from the server", () => {
  it("is shown without the calls that it names", () => {
    for (const [message, want] of [
      [
        'question "q" has been asked; reset the board with DELETE …/scores to ask it again',
        'Question "q" has been asked; reset the board.',
      ],
      [
        'windows leaves out "a", which has scores; list it, or DELETE …/windows/a first',
        'Windows leaves out "a", which has scores.',
      ],
      ['player "PUT /" has no location; set one with PATCH', 'Player "PUT /" has no location; set one.'],
    ]) {
      assert.equal(explain({ code: "invalid_request", message }), want);
    }
  });
});
