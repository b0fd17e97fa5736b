import assert from "node:assert/strict";
import { it } from "node:test";
import {
  confirm,
  eventually,
  expectAccessibleAndFits,
  expectAll,
  expectList,
  expectRows,
  expectText,
  press,
  suite,
} from "./browser.js";
import { consoleOpener } from "./console-pages.js";
import { hostPage, score } from "./server.js";

const PHONE = { viewport: { width: 360, height: 640 } };
const LAPS = { order: "asc", operator: "best", decimals: 3, format: { kind: "time" } };
const MARKUP = "<img src=x>";

suite("formats and titles", ({ server, open }) => {
  const openConsole = (t, board, section) => consoleOpener({ server, open })(t, board, section, PHONE);

  async function correct(page, player, typed) {
    await press(page, `Manage ${player}`);
    await page.getByLabel("Score in").fill(typed);
    await press(page, "Correct");
    await confirm(page, "Correct");
  }

  it("show times on the page, in the reader's locale, as they change", async (t) => {
    const board = await server.board(LAPS, score("ann", 9.58), score("bo", 83.456), score("cy", 7511));
    const page = await open(t, `${board.page}?me=cy`, { ...PHONE, locale: "de-DE" });
    await expectRows(page, ["1 ann 9,580", "2 bo 1:23,456", "3 cy 2:05:11,000"]);
    await expectText(page, ".you", "3 You cy 2:03:47,544 behind the next place 2:05:11,000");
    await expectAccessibleAndFits(page);
    await board.post(score("cy", 60));
    await expectRows(page, ["1 ann 9,580", "2 cy 1:00,000", "3 bo 1:23,456"]);
  });

  it("show scores to par on a big screen, with no sign on a gap", async (t) => {
    const settings = { order: "asc", format: { kind: "par" } };
    const board = await server.board(settings, score("ann", -2), score("bo", 0), score("cy", 3));
    const page = await open(t, `${board.page}?screen=big&me=cy`);
    await expectRows(page, ["1 ann -2", "2 bo E", "3 cy +3"]);
    await expectText(page, ".you", "3 You cy 3 behind the next place +3");
  });

  it("show a prefix, a suffix and a title as text in the widget", async (t) => {
    const format = { kind: "number", prefix: "$", suffix: " <b>" };
    const settings = { decimals: 2, format, windows: [{ name: "all", title: MARKUP }] };
    const board = await server.board(settings, score("ann", 1200.5), score("bo", -3));
    const widget = `<script type="module" src="${server.url}/embed.js"></script>
      <rankcast-board board="${board.name}"></rankcast-board>`;
    const page = await open(t, await hostPage(t, server, widget));
    await expectRows(page, ["1 ann $1,200.50 <b>", "2 bo -$3.00 <b>"]);
    await expectText(page, ".scope", MARKUP);
  });

  it("keep every digit of a gap to a player who is not on the page", async (t) => {
    const board = await server.board({ decimals: 6, format: { kind: "number", suffix: " km" } });
    // The body is text, because a JavaScript number would round these scores.
    await fetch(`${server.url}/v1/boards/${board.name}/scores/batch`, {
      method: "POST",
      headers: { Authorization: `Bearer ${server.adminKey}` },
      body: '{"scores":[{"player":"ann","score":9007199254.740991},{"player":"bo","score":9007199254.740985}]}',
    });
    const page = await open(t, `${board.page}?me=bo&limit=1`, PHONE);
    await expectText(page, ".you", "2 You bo 0.000006 km behind the next place 9,007,199,254.740985 km");
    await expectAccessibleAndFits(page);
  });

  it("fit a long prefix and suffix on a phone", async (t) => {
    const format = { kind: "number", prefix: "US dollars ", suffix: " per kilometre" };
    const board = await server.board({ decimals: 2, format }, score("ann", 1234200.5));
    const page = await openConsole(t, board, "players");
    await expectList(page, "Players", ["1 ann US dollars 1,234,200.50 per kilometre Manage"]);
    await expectAccessibleAndFits(page);
  });

  it("write any time as a naive clock does, and read it back", async (t) => {
    let seed = 16n;
    const random = (limit) => ((seed = (seed * 6364136223846793005n + 1442695040888963407n) % 2n ** 64n) >> 8n) % limit;
    const cases = Array.from({ length: 500 }, () => {
      const decimals = Number(random(7n));
      const unit = 10n ** BigInt(decimals);
      const units = 1n + random([60n * unit, 7200n * unit, 2n ** 53n - 1n][Number(random(3n))]);
      const [sign, whole] = [random(4n) ? "" : "-", units / unit];
      const fraction = decimals ? `.${`${units % unit}`.padStart(decimals, "0")}` : "";
      const clock = [whole / 3600n, (whole / 60n) % 60n, whole % 60n].map((part) => `${part}`.padStart(2, "0"));
      const shown = clock.slice(whole >= 3600n ? 0 : whole >= 60n || !decimals ? 1 : 2).join(":");
      return { decimals, digits: sign + whole + fraction, text: sign + shown.replace(/^0/, "") + fraction };
    });
    const page = await open(t, `${server.url}/console`);
    const got = await page.evaluate(async (given) => {
      const { scoreFormatter } = await import("/assets/ui/score.js");
      const { parseNumber } = await import("/assets/ui/number-text.js");
      const format = { kind: "time" };
      return given.map(({ decimals, digits, text }) => ({
        decimals,
        digits: parseNumber(text, { format }),
        text: scoreFormatter({ decimals, format })(digits),
      }));
    }, cases);
    assert.deepEqual(got, cases);
  });

  it("name windows by their titles, and label quarters and years", async (t) => {
    const windows = [
      { name: "q", title: "This season", every: "quarter" },
      { name: "yearly", every: "year" },
    ];
    const board = await server.board({ windows });
    const page = await open(t, `${board.page}?period=2026-Q1`, PHONE);
    await expectAll(page, ".tabs label", ["This season", "Yearly"]);
    await expectText(page, ".scope", "This season · Q1 2026");
    await page.goto(`${board.page}?window=yearly&period=2026`);
    await expectText(page, ".scope", "Yearly · 2026");
  });

  it("are set and removed in the console, with bounds", async (t) => {
    const board = await server.board({ decimals: 3, windows: [{ name: "season", every: "month" }] });
    const page = await openConsole(t, board, "settings");
    async function save(want) {
      await press(page, "Save settings");
      await expectText(page, ".outcome:not(:empty)", "Saved.");
      await eventually(async () => {
        const { format, bounds, windows } = await board.call("GET", "");
        return [format, bounds, windows[0].title, windows[0].every];
      }, want);
    }

    await page.getByLabel("Show scores as").selectOption("time");
    await page.getByLabel("Lowest allowed").fill("1:75");
    await press(page, "Save settings");
    await expectText(page, ".outcome:not(:empty)", "Write a time, such as 1:23.456 or 2:05:11, not “1:75”.");
    await page.getByLabel("Lowest allowed").fill("1:02.5");
    await page.getByLabel("Highest allowed").fill("1:00:00");
    await page.getByLabel("Shown as").fill("This season");
    await page.getByLabel("Starts again every").fill("quarter");
    await save([{ kind: "time" }, { min: 62.5, max: 3600 }, "This season", "quarter"]);
    await expectAccessibleAndFits(page);

    await page.reload();
    assert.equal(await page.getByLabel("Lowest allowed").inputValue(), "1:02.5");
    await page.getByLabel("Show scores as").selectOption("number");
    await page.getByLabel("Suffix").fill(" km");
    await page.getByLabel("Lowest allowed").fill("0");
    await page.getByLabel("Highest allowed").fill("");
    await save([{ kind: "number", suffix: " km" }, { min: 0 }, "This season", "quarter"]);

    for (const label of ["Suffix", "Lowest allowed", "Shown as"]) await page.getByLabel(label).fill("");
    await save([undefined, undefined, undefined, "quarter"]);
  });

  it("let an admin type a time, and show times in the history and the charts", async (t) => {
    const windows = [{ name: "yearly", title: "Season", every: "year" }];
    const board = await server.board({ ...LAPS, windows, history: 5 }, score("ann", 83.456), score("bo", 90));
    const page = await openConsole(t, board, "players");
    await expectList(page, "Players", ["1 ann 1:23.456 Manage", "2 bo 1:30.000 Manage"]);
    await correct(page, "bo", "1:19,9");
    await expectList(page, "Players", ["1 bo 1:19.900 Manage", "2 ann 1:23.456 Manage"]);
    await press(page, "Manage bo");
    assert.equal(await page.getByLabel("Score in Season").inputValue(), "1:19.900");
    await expectAll(page, "[aria-label=History] b", ["1:19.900", "1:30.000"]);
    await page.keyboard.press("Escape");

    await page.getByRole("link", { name: "Charts" }).press("Enter");
    await page.getByRole("img", { name: /fullest band is 1:19\.\d{3} to under 1:/ }).waitFor();
    await page.getByRole("img", { name: "Season: the leading score" }).getByText("1:19.900").waitFor();
  });

  it("let an admin correct sliding and decaying windows, but not a sum", async (t) => {
    const windows = [
      { name: "recent", last: "24h" },
      { name: "trend", decay: 0.999, per: "24h" },
      { name: "daily", every: "day" },
      { name: "week", sum: "daily", periods: 7 },
    ];
    const twoDaysAgo = { at: new Date(Date.now() - 2 * 86_400_000).toISOString() };
    const board = await server.board({ windows }, score("ann", 5), score("ann", 2, twoDaysAgo));
    const page = await openConsole(t, board, "players");
    await correct(page, "ann", "40");
    await expectList(page, "Players", ["1 ann 40 Manage"]);
    await page.getByRole("radio", { name: "Trend" }).check();
    await expectList(page, "Players", ["1 ann 7 Manage"]);
    await correct(page, "ann", "30");
    await expectList(page, "Players", ["1 ann 30 Manage"]);

    await eventually(async () => (await board.call("GET", "/entries?window=week")).total, 1);
    await page.getByRole("radio", { name: "Week" }).check();
    await press(page, "Manage ann");
    await page.getByText("This window adds up another").waitFor();
    assert.equal(await page.getByLabel("Score in").count(), 0);
  });

  it("show a quiz's points as the board shows its scores", async (t) => {
    const board = await server.board({ guests: true, format: { kind: "number", prefix: "$" } });
    await board.call("PUT", "/questions/q1", { prompt: "7 × 8?", choices: ["54", "56"], answer: 1, points: 1000 });
    const page = await open(t, `${board.page}/play`, PHONE);
    await page.getByLabel("Your name").fill("Ann");
    await page.keyboard.press("Enter");
    await expectText(page, "[role=status]", "Live");
    await press(page, "Start");
    await expectText(page, ".question header span:first-child", "$1,000");
    await page.locator(".choice", { hasText: "56" }).press("Enter");
    await expectText(page, ".quiz-message span", "You win $1,000.");
    await expectRows(page, ["1 Ann $1,000"]);
  });
});
