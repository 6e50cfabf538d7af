// Paths are from the repository's root, where `npm run lint` runs ESLint.
import js from "@eslint/js";
import globals from "globals";

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"];

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "smart"],
      "max-lines": ["error", 400],
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    files: ["src/web/static/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-console": "error",
      "no-restricted-properties": [
        "error",
        ...MARKUP_SINKS.map((property) => ({ property, message: "Build nodes with ui/dom.js." })),
      ],
    },
  },
  {
    files: ["benches/peer/**"],
    languageOptions: { sourceType: "commonjs", globals: globals.node },
  },
  {
    files: ["tests/browser/**", "tests/outside/typescript/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
