// Defines <rankcast-board>. This file works as a module and as a classic script. A classic script finds its own URL
// through document.currentScript.
import(
  document.currentScript instanceof HTMLScriptElement
    ? new URL("assets/element.js", document.currentScript.src).href
    : "./assets/element.js"
);
