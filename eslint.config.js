import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["**/third_party/", "**/testdata/"] },
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2022, globals: globals.browser },
    rules: { eqeqeq: "error", "no-eval": "error", "no-implied-eval": "error", "no-var": "error", "prefer-const": "error" },
  },
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["sdk/**/*.{ts,tsx}"] })),
  { files: ["sdk/js/test/*.js"], languageOptions: { globals: globals.node } },
];
