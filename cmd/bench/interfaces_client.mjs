// Runs the JavaScript client for the tour. Each line of input is a command, and gets a line of JSON. An error ends the process.

import { createInterface } from "node:readline";

import { Client } from "./client.mjs";

const [server, board] = process.argv.slice(2);
const client = new Client({ server, token: process.env.KEY });
let standings = "";
let changed = () => {};
let stopWatching;

const commands = {
  call(method, target, text) {
    const { pathname, searchParams } = new URL(target, server);
    const body = text.startsWith("{") ? JSON.parse(text) : text ? new Blob([text]) : undefined;
    if (method === "POST" && pathname === `/v1/boards/${board}/scores`) return client.submit(board, body);
    const options = { query: Object.fromEntries(searchParams), body, signal: AbortSignal.timeout(60_000) };
    return client.call(method, pathname.split("/").slice(2), options);
  },
  watch(query) {
    standings = "";
    stopWatching = client.watch(board, Object.fromEntries(new URLSearchParams(query)), {
      onChange(view) {
        if (view.refusal) throw view.refusal;
        standings = JSON.stringify([view.standings, view.me]);
        changed();
      },
    });
  },
  async until(want) {
    const timer = setTimeout(() => Promise.reject(new Error(`waited too long for ${want} in ${standings}`)), 60_000);
    while (!new RegExp(want).test(standings)) await new Promise((resolve) => (changed = resolve));
    clearTimeout(timer);
    return JSON.parse(standings);
  },
  stop: () => stopWatching(),
};

for await (const line of createInterface(process.stdin)) {
  const [name, ...args] = JSON.parse(line);
  console.log(JSON.stringify((await commands[name](...args)) ?? null));
}
process.exit();
