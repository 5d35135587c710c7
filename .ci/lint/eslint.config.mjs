// The pages' scripts are *.js and run in a browser; the tools are *.mjs and run in Node.
import { createRequire } from "node:module";

const require = createRequire(new URL("../tools/javascript/", import.meta.url));
const globals = require("globals");

export default [
  require("@eslint/js").configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
];
