// Runs the real server, from the binary in $RANKCAST_BIN, and other sites that embed it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const secret = () => randomBytes(24).toString("hex");

export class Server {
  adminKey = secret();
  /** Such as "http://127.0.0.1:41234". It stays the same across restarts. */
  url = "";
  #flags;
  #folder;
  #process;
  #boards = 0;

  constructor(...flags) {
    this.#flags = flags;
  }

  async start() {
    assert.ok(process.env.RANKCAST_BIN, "set RANKCAST_BIN to the path of a built server");
    this.#folder ??= await mkdtemp(join(tmpdir(), "rankcast-pages-"));
    // While the server was down, another program's outgoing connection may have taken its port.
    for (let tries = 0; ; tries++) {
      const errorLog = await this.#launch();
      if (errorLog === undefined) return this;
      assert.ok(errorLog.includes("address already in use") && tries < 100, `the server did not start: ${errorLog}`);
      await sleep(200);
    }
  }

  /** Starts the process. If it exits without serving, returns its error output. */
  async #launch() {
    const address = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const data = this.#flags.includes("--redis") ? [] : ["--data", this.#folder];
    const child = spawn(process.env.RANKCAST_BIN, ["--addr", address, ...data, ...this.#flags], {
      env: { RANKCAST_ADMIN_KEY: this.adminKey },
      stdio: ["ignore", "pipe", "pipe"],
    });
    let log = "";
    child.stderr.on("data", (chunk) => (log += chunk));
    this.#process = { child, closed: once(child, "close") };
    const firstLine = once(createInterface(child.stdout), "line");
    const line = await Promise.race([firstLine, this.#process.closed.then(() => undefined)]);
    if (!line) return log;
    [this.url] = /http:\S+/.exec(line[0]);
  }

  /** Stops the process and keeps its data. */
  async stop() {
    this.#process?.child.kill();
    await this.#process?.closed;
  }

  /** Suspends the process, which leaves its connections open. It returns a function that resumes it. */
  freeze() {
    const { child } = this.#process;
    child.kill("SIGSTOP");
    return () => child.kill("SIGCONT");
  }

  async close() {
    await this.stop();
    if (this.#folder) await rm(this.#folder, { recursive: true });
  }

  /** Calls the API with the admin key, at a path such as "boards/arcade", and fails on an error. */
  async call(method, path, body) {
    const response = await fetch(`${this.url}/v1/${path}`, {
      method,
      headers: { Authorization: `Bearer ${this.adminKey}` },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path}: ${text}`);
    return text && JSON.parse(text);
  }

  /** Makes a board that no other test uses, public unless the settings say otherwise, and posts scores to it. */
  async board(settings, ...scores) {
    const name = `board-${++this.#boards}`;
    await this.call("PUT", `boards/${name}`, { public: true, ...settings });
    const board = {
      name,
      page: `${this.url}/b/${name}`,
      call: (method, path, body) => this.call(method, `boards/${name}${path}`, body),
      token: async (grant) => (await this.call("POST", "tokens", { boards: [name], ...grant })).token,
      post: async (...batch) => {
        const reply = await board.call("POST", "/scores/batch", { scores: batch });
        assert.equal(reply.failed, 0, JSON.stringify(reply));
      },
    };
    if (scores.length > 0) await board.post(...scores);
    return board;
  }
}

/** Runs two nodes on a Redis of their own, for the length of test `t`. They have the same admin key. */
export async function twoNodes(t) {
  const folder = await mkdtemp(join(tmpdir(), "rankcast-redis-"));
  const socket = join(folder, "redis.sock");
  const settings = [
    "--port",
    "0",
    "--unixsocket",
    socket,
    "--dir",
    folder,
    "--appendonly",
    "yes",
    "--appendfsync",
    "always",
  ];
  const redis = spawn(process.env.RANKCAST_TEST_REDIS ?? "redis-server", settings, {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(redis, "close");
  const nodes = [new Server("--redis", `unix://${socket}`), new Server("--redis", `unix://${socket}`)];
  nodes[1].adminKey = nodes[0].adminKey;
  t.after(async () => {
    await Promise.all(nodes.map((node) => node.close()));
    redis.kill();
    await closed;
    await rm(folder, { recursive: true });
  });
  const ready = new Promise((resolve) =>
    createInterface(redis.stdout).on("line", (line) => /ready to accept connections/i.test(line) && resolve(true)),
  );
  assert.ok(await Promise.race([ready, closed.then(() => false)]), "Redis did not start");
  return Promise.all(nodes.map((node) => node.start()));
}

export const score = (player, points, more) => ({ player, score: points, ...more });

/** Scores that rank p1 first with 10 × count points, and so on down to 10. */
export const rankedScores = (count) => Array.from({ length: count }, (_, i) => score(`p${i + 1}`, 10 * (count - i)));

/** Serves a page on another origin for the length of test `t`, under the policy that the docs give, and returns its URL. */
export async function hostPage(t, server, body, css = "") {
  const policy = [
    "default-src 'none'",
    `script-src ${server.url}`,
    `style-src ${server.url} 'self'`,
    `connect-src ${server.url} ${server.url.replace("http", "ws")}`,
    "require-trusted-types-for 'script'",
  ];
  const html = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Host</title>
    <link rel="stylesheet" href="/host.css"><main><h1>Another site</h1>${body}</main>`;
  const site = createServer((request, response) => {
    const [type, content] = request.url === "/host.css" ? ["text/css", css] : ["text/html", html];
    const headers = {
      "Content-Type": type,
      "Content-Security-Policy": policy.join("; "),
      "Referrer-Policy": "no-referrer",
    };
    response.writeHead(200, headers).end(content);
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => site.close());
  return `http://127.0.0.1:${site.address().port}/`;
}
