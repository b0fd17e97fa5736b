import assert from "node:assert/strict";
import { it } from "node:test";
import { expectAccessibleAndFits, expectList, press, suite, unlock } from "./browser.js";
import { score } from "./server.js";

suite("moderation in the console", ({ server, open }) => {
  it("keeps a moderator's name until it is released", async (t) => {
    const board = await server.board({}, score("ann", 1, { name: "Rude" }));
    const nameAfterScore = async (name) => {
      await board.post(score("ann", 0, { name }));
      return (await board.call("GET", "/players/ann")).name;
    };
    const viewport = { width: 360, height: 700 };
    const page = await open(t, `${server.url}/console#/${board.name}/players`, { viewport });
    await unlock(page, server.adminKey);

    await press(page, "Manage Rude");
    await page.getByLabel("Name", { exact: true }).fill("Kind");
    await press(page, "Rename");
    await expectList(page, "Players", ["1 Kind ann 1 Manage"]);
    assert.equal(await nameAfterScore("Rude"), "Kind");

    await press(page, "Manage Kind");
    await expectAccessibleAndFits(page);
    await press(page, "Release name");
    await page.getByText("Name released.").waitFor();
    assert.equal(await nameAfterScore("Ann"), "Ann");
  });
});
