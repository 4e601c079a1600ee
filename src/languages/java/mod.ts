import { Role } from "../../extraction/facts.ts";
import type { Language } from "../language.ts";
import { definitionRules } from "./definitions.ts";
import { PRELUDE } from "./prelude.ts";
import { expressionRules, outlineOf } from "./rules.ts";

export const java: Language = {
  name: "java",
  grammar: "java",
  endings: [".java"],
  family: {
    name: "java",
    prelude: { grammar: "java", text: PRELUDE },
    sharedNamespace: () => "",
    implicitMembers: true,
    overloads: true,
    phasedOverloads: true,
    topType: "Object",
  },
  rules: { ...definitionRules, ...expressionRules },
  deferredArguments: outlineOf,
  roles: [[Role.Type, "class", "interface", "enum"], [Role.Call, "method"], [
    Role.Value,
    "field",
    "constant",
  ]],
};
