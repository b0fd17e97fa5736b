// Installs the packed client in a project outside the checkout, and uses it there in each way that the docs give.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";

import { build } from "esbuild";

import { Server } from "../pages/test/server.js";

const here = import.meta.dirname;
const server = new Server();
const project = await mkdtemp(join(tmpdir(), "rankcast-npm-"));
const write = (name, text) => writeFile(join(project, name), text);

async function run(program, ...args) {
  const env = { ...process.env, RANKCAST_WRITE_KEY: server.adminKey };
  const options = { cwd: project, env, timeout: 120_000 };
  const { stdout } = await promisify(execFile)(program, args, options).catch((error) => assert.fail(`${error}${error.stdout}`));
  return stdout.trim();
}

/** The flags that give this version of Node its own WebSocket. */
const withSockets = globalThis.WebSocket ? [] : ["--experimental-websocket"];

const [, example] = /```js\n(import .*"@rankcast\/client".*?)```/s.exec(await readFile(join(here, "../../docs/clients.md"), "utf8"));

/** Returns the docs' example, for a new private board. */
async function program(from = "@rankcast/client") {
  const { name } = await server.board({ public: false });
  return example.replace("@rankcast/client", from).replace("http://127.0.0.1:8080", server.url).replaceAll("arcade", name);
}
const printed = "rank 1\nleader ann 30";

before(async () => {
  await server.start();
  await write("package.json", `{"type":"module"}`);
  const packed = await run("npm", "pack", "--silent", here);
  await run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", `./${packed}`);
});
after(() => Promise.all([server.close(), rm(project, { recursive: true })]));

test("the package posts and watches in Node", async () => {
  await write("plain.js", await program());
  assert.equal(await run("node", "plain.js"), printed);
  assert.equal(await run("node", "--input-type=commonjs", "-p", `typeof require("@rankcast/client").Refusal`), "function");
});

test("its types accept the example, and refuse a wrong score", async () => {
  const wrong = `// @ts-expect-error\nawait client.submit("a", { score: true });`;
  await write("typed.ts", `declare const process: { env: Record<string, string> };\n${example}${wrong}`);
  await run(join(here, "node_modules/.bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "typed.ts");
});

test("a bundle for browsers works, and has nothing of Node's", async () => {
  const { metafile, warnings } = await build({
    stdin: { contents: await program(), resolveDir: project },
    outfile: join(project, "bundle.js"),
    bundle: true,
    format: "esm",
    metafile: true,
  });
  assert.deepEqual(warnings, []);
  assert.doesNotMatch(Object.keys(metafile.inputs).join(), /node_modules\/ws/);
  assert.doesNotMatch(await readFile(join(project, "bundle.js"), "utf8"), /import\.meta/);
  assert.equal(await run("node", ...withSockets, "bundle.js"), printed);
});

test("a saved /client.js works in Node by itself", async () => {
  await write("client.mjs", await (await fetch(`${server.url}/client.js`)).text());
  await write("saved.js", await program("./client.mjs"));
  assert.equal(await run("node", ...withSockets, "saved.js"), printed);
  await assert.rejects(run("node", "-e", `import("./client.mjs").then(({ Client }) => new Client())`), /server must be a URL/);
});

test("a watcher in Node outlives a refusal and a restart of the server", async (t) => {
  const { Client } = await import(join(project, "node_modules/@rankcast/client/node.js"));
  const { token } = await server.call("POST", "tokens", { boards: ["later"] });
  let view;
  let changed = () => {};
  const onChange = (next) => ((view = next), changed());
  t.after(new Client({ server: server.url, token }).watch("later", { settings: false }, { onChange }));
  const until = async (state) => {
    while (view?.state !== state) await new Promise((resolve) => (changed = resolve));
  };

  await until("refused");
  assert.equal(view.refusal.code, "board_not_found");
  await server.call("PUT", "boards/later", {});
  await until("live");
  await server.stop();
  await until("reconnecting");
  await server.start();
  await until("live");
});
