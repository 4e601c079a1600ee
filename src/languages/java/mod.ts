import { Role } from "../../extraction/facts.ts";
import { lambdaOutline } from "../common.ts";
import type { Language } from "../language.ts";
import { definitionRules } from "./definitions.ts";
import { PRELUDE } from "./prelude.ts";
import { expressionRules, lambdaParameters } from "./rules.ts";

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
    topType: "Object",
  },
  rules: { ...definitionRules, ...expressionRules },
  deferredArguments: (node, x) =>
    node.type === "lambda_expression" ? lambdaOutline(x, lambdaParameters(node).length) : undefined,
  roles: [[Role.Type, "class", "interface", "enum"], [Role.Call, "method"], [
    Role.Value,
    "field",
    "constant",
  ]],
};
