import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/node_modules/", "target/", "dist/", ".tools/", "**/vendor/", "**/generated/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["cli/dashboard/**", "tests/js/dashboard/**"], languageOptions: { globals: globals.browser } },
];
