import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["static/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["static/assets/**"],
    rules: { "no-restricted-imports": ["error", { patterns: [{ group: ["**/client/*"], message: "Import client.js." }] }] },
  },
  // Tests run in Node and hand functions to the browser.
  { files: ["test/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
