/** How Rust is read. */
import { Role, Visibility } from "../../extraction/facts.ts";
import { lambdaOutline } from "../common.ts";
import type { Reader } from "../language.ts";
import { itemRules, readItems } from "./items.ts";
import { disguiseKeywords } from "./keywords.ts";
import { expressionRules } from "./rules.ts";

export const rust: Reader = {
  grammar: "rust",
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
