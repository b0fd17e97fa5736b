// Defines <rankcast-board>. It runs as a module or as a plain script, which has no address of its own to import from.
import(
  document.currentScript instanceof HTMLScriptElement
    ? new URL("assets/element.js", document.currentScript.src).href
    : "./assets/element.js"
);
