import { UNKNOWN } from "../../extraction/expressions.ts";
import { Role } from "../../extraction/facts.ts";
import { lambdaOutline } from "../common.ts";
import { flattenConditionals } from "../conditionals.ts";
import type { Language } from "../language.ts";
import { definitionRules } from "./definitions.ts";
import { PRELUDE } from "./prelude.ts";
import { expressionRules, lambdaParameters } from "./rules.ts";

export const csharp: Language = {
  name: "csharp",
  grammar: "c_sharp",
  endings: [".cs"],
  family: {
    name: "csharp",
    prelude: { grammar: "c_sharp", text: PRELUDE },
    sharedNamespace: () => "",
    implicitMembers: true,
    overloads: true,
    topType: "Object",
  },
  prepare: (text, x) =>
    flattenConditionals(
      text,
      x,
      (name) => /^(NETFRAMEWORK|NET[2-4]\d+$|NETSTANDARD)/.test(name) ? false : undefined,
    ),
  rules: { ...definitionRules, ...expressionRules },
  deferredArguments: ({ last }, x) =>
    last?.type === "lambda_expression"
      ? lambdaOutline(x, lambdaParameters(last).length)
      : last?.type === "implicit_object_creation_expression"
      ? UNKNOWN
      : undefined,
  roles: [[Role.Type, "class", "struct", "interface", "enum", "type"]],
};
