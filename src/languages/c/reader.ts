/** How C and C++ are read. */
import { Role } from "../../extraction/facts.ts";
import type { Reader } from "../language.ts";
import { definitionRules, readDeclarations } from "./definitions.ts";
import { defineMacros, preprocess, preprocessorRules } from "./preprocessor.ts";
import { expressionRules } from "./rules.ts";

export const c: Reader = {
  grammar: "c",
  prepare: preprocess,
  read: (root, x) => {
    defineMacros(root, x);
    readDeclarations(root.children, x);
  },
  rules: { ...definitionRules, ...expressionRules, ...preprocessorRules },
  roles: [[Role.Type, "struct", "enum", "type"]],
};

export const cpp: Reader = {
  ...c,
  grammar: "cpp",
  roles: undefined,
};
