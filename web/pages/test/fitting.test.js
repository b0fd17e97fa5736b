import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually, expectAll, expectRows, suite } from "./browser.js";
import { hostPage, score } from "./server.js";

const NAMES = ["Maximiliana Featherstonehaugh-Jones", "St Bartholomew's Under-11 Mixed Netball", "Li Na"];
const named = (points, more) => NAMES.map((name, i) => score(`p${i + 1}`, points - i, { name, ...more }));

/** Waits until no text that matches is cut short, spills out of its box, or has type under `smallest` pixels. */
function expectWhole(page, selector, box, smallest) {
  const findFaults = (nodes, [boxSelector, least]) =>
    nodes.length === 0
      ? ["nothing matches"]
      : nodes.flatMap((node) => {
          const [inner, outer] = [node, node.closest(boxSelector)].map((each) => each.getBoundingClientRect());
          const size = parseFloat(getComputedStyle(node).fontSize);
          const isCut = node.scrollWidth > node.clientWidth + 1 || node.scrollHeight > node.clientHeight + size / 2;
          const margins = [inner.left - outer.left, outer.right - inner.right, inner.top - outer.top, outer.bottom - inner.bottom];
          return isCut || Math.min(...margins) < -1 || size < least ? [node.textContent] : [];
        });
  return eventually(() => page.locator(`${selector}:visible`).evaluateAll(findFaults, [box, smallest]), []);
}

suite("fitting the screen", ({ server, open }) => {
  it("a big screen breaks its title between words, and shows long names whole", async (t) => {
    const board = await server.board({ title: "Championship Final" }, ...named(1000));
    const page = await open(t, `${board.page}?screen=big`, { reducedMotion: "reduce" });
    const linesOfFirstWord = (title) => {
      const range = new Range();
      range.setStart(title.firstChild, 0);
      range.setEnd(title.firstChild, title.textContent.indexOf(" "));
      return range.getClientRects().length;
    };
    for (const [title, width, height] of [
      ["Championship Final", 1920, 1080],
      ["Championship Final", 1024, 768],
      ["Weltmeisterschaftsfinale 2027", 1024, 768],
    ]) {
      await board.call("PUT", "", { title });
      await page.setViewportSize({ width, height });
      await expectAll(page, "h1", [title]);
      await eventually(() => page.locator("h1 bdi").evaluate(linesOfFirstWord), 1);
      await expectWhole(page, "tbody bdi", "tr", 16);
    }
  });

  it("a phone shows long units and four tie-breaks in readable type", async (t) => {
    const format = { kind: "number", prefix: "US dollars ", suffix: " per kilometre" };
    const tiebreak = ["silver", "bronze", "fourth places", "best lap"].map((name) => ({ name, order: "desc" }));
    const board = await server.board({ decimals: 2, format, tiebreak }, ...named(1234200.5, { tiebreak: [44, 42, 7, 1200] }));
    const page = await open(t, `${board.page}?limit=1&me=p1&around=0`, { viewport: { width: 360, height: 640 } });
    await expectRows(page, [`1 ${NAMES[0]} US dollars 1,234,200.50 per kilometre`]);
    await expectAll(page, "tbody .details", ["Silver 44 Bronze 42 Fourth places 7 Best lap 1,200"]);
    await expectWhole(page, "tbody .amount", "tr", 15);
    await expectWhole(page, "tbody .details > span", "tr", 12);
    await expectWhole(page, ".you .amount", ".you", 15);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  });

  it("the element is readable in a flex row, and when it is narrow", async (t) => {
    const board = await server.board({}, ...named(9007199254740991));
    const body = `<script src="${server.url}/embed.js"></script>
      <div><rankcast-board id="flex" bare board="${board.name}"></rankcast-board></div>
      <rankcast-board id="narrow" bare limit="1" me="p2" board="${board.name}"></rankcast-board>`;
    const page = await open(t, await hostPage(t, server, body, "div { display: flex } #narrow { width: 300px }"));
    await expectWhole(page, "#narrow .you .amount", ".you", 14);
    await expectWhole(page, "#narrow .you .gap", ".you", 11);
    await expectWhole(page, "#flex tbody .amount", "tr", 11);
    const width = async () => (await page.locator("#flex").boundingBox()).width;
    assert.ok((await width()) > 400, "it asks for room");
    await page.setViewportSize({ width: 360, height: 640 });
    await eventually(async () => (await width()) < 360, true);
  });
});
