import assert from "node:assert/strict";
import { it } from "node:test";
import { expectAccessibleAndFits, expectAll, expectRows, expectText, suite, unlock } from "./browser.js";
import { hostPage, score } from "./server.js";

const PHONE = { viewport: { width: 360, height: 700 }, reducedMotion: "reduce" };
const LONG = "Ann ".repeat(24) + "Ann";

const tagOf = ({ player }) => `#${player.slice("guest-".length).slice(0, 4)}`;

suite("players' names", ({ server, open }) => {
  it("tell guests of one name apart on every screen", async (t) => {
    const board = await server.board({ guests: true, submit: "scores" });
    const guests = [];
    // The third starts with a Cyrillic letter, and the last is too long for any row.
    for (const name of ["Ann", "Ann", "\u0410nn", LONG]) {
      const guest = await board.call("POST", "/guests", { name });
      await board.post(score(guest.player, 50 - 10 * guests.length, { name }));
      guests.push(guest);
    }
    await board.post(score("ann", 5, { name: "Ann" }));
    const labels = [...guests.map((guest) => `${guest.name} ${tagOf(guest)}`), "Ann"];
    const page = await open(t, board.page, PHONE);

    await expectAll(page, "tbody .player", labels);
    await expectAccessibleAndFits(page);
    const longRow = page.locator("tbody .player").nth(3);
    const [cell, tag] = [await longRow.boundingBox(), await longRow.locator(".guest-tag").boundingBox()];
    assert.ok(tag.x + tag.width <= cell.x + cell.width + 1, "a long name pushes its tag out of sight");

    await page.goto(`${board.page}?screen=big`);
    await expectAll(page, "tbody .player", labels);

    await page.goto(`${board.page}/play?token=${guests[1].token}`);
    await expectText(page, "#heading p", `Playing as ${labels[1]}`);
    await expectAll(page, "tbody .player", labels);

    await page.goto(server.url);
    await expectAll(page, `.card:has([href$="/${board.name}"]) .guest-tag`, guests.slice(0, 3).map(tagOf));

    await page.goto(`${board.page}/host`);
    await unlock(page, server.adminKey);
    await page.getByRole("link", { name: "Present" }).press("Enter");
    await expectAll(page, "tbody .player", labels);

    const players = "[aria-label=Players] li bdi";
    await page.getByRole("link", { name: "Players" }).press("Enter");
    await expectAll(page, players, labels);
    await page.getByLabel("Name or id").fill(labels[1]);
    await page.keyboard.press("Enter");
    await expectAll(page, players, [labels[1]]);

    const markup = `<script src="${server.url}/embed.js"></script><rankcast-board board="${board.name}"></rankcast-board>`;
    await expectAll(await open(t, await hostPage(t, server, markup), PHONE), "tbody .player", labels);
  });

  it("show an id in place of a name that draws nothing, and never a reversed name", async (t) => {
    const names = ["\u200b", "\u3164", "\u2800 \u0301", "\u202eAnn", "👩\u200d🚀"];
    const board = await server.board({}, ...names.map((name, i) => score(`p${i + 1}`, 9 - i, { name })));
    await expectRows(await open(t, board.page), ["1 p1 9", "2 p2 8", "3 p3 7", "4 Ann 6", "5 👩\u200d🚀 5"]);
  });
});
