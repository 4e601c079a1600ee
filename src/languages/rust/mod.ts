import { Role, Visibility } from "../../extraction/facts.ts";
import { lambdaOutline } from "../common.ts";
import type { Language } from "../language.ts";
import { itemRules, readItems } from "./items.ts";
import { disguiseKeywords } from "./keywords.ts";
import { rustModules } from "./modules.ts";
import { PRELUDE } from "./prelude.ts";
import { expressionRules } from "./rules.ts";

export const rust: Language = {
  name: "rust",
  grammar: "rust",
  endings: [".rs"],
  family: {
    name: "rust",
    prelude: { grammar: "rust", text: PRELUDE },
    modules: rustModules,
    closedModules: true,
    callableTypes: true,
    associatedTypes: true,
    topType: "Any",
    derefMember: "Target",
  },
  prepare: disguiseKeywords,
  read: (root, x) => {
    x.bind("super", x.expr.module("super"), { roles: Role.Type, visibility: Visibility.Open });
    readItems(root.children, x);
  },
  rules: { ...itemRules, ...expressionRules },
  deferredArguments: (node, x) =>
    node.type === "closure_expression"
      ? lambdaOutline(x, node.items("parameters").length)
      : undefined,
  roles: [[Role.Type, "namespace", "trait"], [Role.Value, "field"], [Role.Any, "constant"]],
};
