// The entry point in Node, which has no WebSocket before version 22.

import { WebSocket } from "ws";

import { Client } from "./lib/npm/index.js";

Client.defaults.WebSocket = WebSocket;

export * from "./lib/npm/index.js";
