/** How Go is read. */
import type { Reader } from "../language.ts";
import { definitionRules } from "./definitions.ts";
import { packageRules } from "./packages.ts";
import { expressionRules } from "./rules.ts";

export const go: Reader = {
  grammar: "go",
  rules: { ...packageRules, ...definitionRules, ...expressionRules },
};
