// `run` copies this file next to the installed tools. Patterns are relative to the repository.
import css from "@eslint/css";
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";

export default defineConfig(
  {
    files: ["**/*.js"],
    extends: [js.configs.recommended],
    rules: {
      curly: "error",
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    files: ["pan-config/cli/dashboard/assets/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML|setHTMLUnsafe|srcdoc)$/]",
          message: "Text from packs must stay text: build nodes with dom.js.",
        },
      ],
    },
  },
  {
    files: ["pan-config/src/harness/*/*.js"],
    languageOptions: { globals: { console: "readonly" } },
  },
  {
    files: ["**/*.css"],
    plugins: { css },
    language: "css/css",
    extends: [css.configs.recommended],
    rules: {
      // A notice's --tone is set by another rule than the one that uses it.
      "css/no-invalid-properties": ["error", { allowUnknownVariables: true }],
      "css/use-baseline": ["error", { available: 2024, allowProperties: ["resize", "forced-color-adjust"] }],
    },
  },
);
