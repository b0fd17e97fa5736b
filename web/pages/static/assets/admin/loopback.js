// The warning that a server listens only on loopback, with the flags that let other devices reach it.

import { element } from "../ui/dom.js";

/**
 * @param {string} consequence
 * @param {string | URL} server
 */
export function loopbackWarning(consequence, server) {
  const port = new URL(server).port || "80";
  return element(
    "p",
    { class: "warning" },
    element("b", {}, `${consequence}: `),
    "the address works only on the server’s own computer. Start the server again with ",
    element("code", {}, `--addr :${port} --public-url http://ADDRESS:${port}`),
    " where ADDRESS is how the others reach that computer, such as 192.168.1.20.",
  );
}
