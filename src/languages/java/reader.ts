/** How Java is read. */
import { Role } from "../../extraction/facts.ts";
import type { Reader } from "../language.ts";
import { definitionRules } from "./definitions.ts";
import { expressionRules, outlineOf } from "./rules.ts";

export const java: Reader = {
  grammar: "java",
  rules: { ...definitionRules, ...expressionRules },
  deferredArguments: outlineOf,
  roles: [[Role.Type, "class", "interface", "enum"], [Role.Call, "method"], [
    Role.Value,
    "field",
    "constant",
  ]],
};
