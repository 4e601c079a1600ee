/** JavaScript and TypeScript: one set of rules over three grammars. */
import { UNKNOWN } from "../../extraction/expressions.ts";
import { Role } from "../../extraction/facts.ts";
import { blank } from "../../extraction/syntax.ts";
import { lambdaOutline } from "../common.ts";
import type { Family, Language } from "../language.ts";
import { definitionRules, isFunction, parametersOf } from "./definitions.ts";
import { importRules } from "./imports.ts";
import { javascriptModules } from "./modules.ts";
import { PRELUDE } from "./prelude.ts";
import { expressionRules } from "./rules.ts";
import { typeRules } from "./types.ts";

const family: Family = {
  name: "javascript",
  prelude: { grammar: "typescript", text: PRELUDE },
  modules: javascriptModules,
  separateStatics: true,
  looseGlobals: true,
  callableTypes: true,
  topType: "Object",
};

export const javascript: Language = {
  name: "javascript",
  grammar: "javascript",
  endings: [".js", ".jsx", ".mjs", ".cjs"],
  family,
  rules: { ...expressionRules, ...definitionRules, ...importRules, ...typeRules },
  deferredArguments: (node, x) =>
    isFunction(node) ? lambdaOutline(x, parametersOf(node).length) : node.type === "object" &&
        node.children.some(({ last, type }) => type === "method_definition" || isFunction(last))
      ? UNKNOWN
      : undefined,
  roles: [[Role.Type, "interface", "type"], [
    Role.Any,
    "function",
    "variable",
    "constant",
    "field",
  ]],
  hoists: true,
};

/** Syntax that is newer than the grammar, and says nothing about calls. */
const UNSUPPORTED =
  /(?<=\bexport )type(?= \*)|(?<=[<,]\s?)(in out|in|out)(?= [A-Z]\w*( extends\b| ?[,>=]))|(?<=<)typeof (?=import\()/g;

export const typescript: Language = {
  ...javascript,
  name: "typescript",
  grammar: "typescript",
  endings: [".ts", ".mts", ".cts"],
  prepare: (text) =>
    text.replace(UNSUPPORTED, blank)
      .replace(/(?<=< *)import\("[^"\n]*"\)(?=[>.])/g, (type) => "any".padStart(type.length)),
};

export const tsx: Language = { ...typescript, grammar: "tsx", endings: [".tsx"] };
