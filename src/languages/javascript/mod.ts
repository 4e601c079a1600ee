/** JavaScript and TypeScript: one set of rules over three grammars. */
import { UNKNOWN } from "../../extraction/expressions.ts";
import { Role } from "../../extraction/facts.ts";
import { lambdaOutline } from "../common.ts";
import type { Family, Language } from "../language.ts";
import { assignmentRules } from "./assignments.ts";
import { callRules } from "./calls.ts";
import { conditionRules } from "./conditions.ts";
import { definitionRules } from "./definitions.ts";
import { isFunction, parametersOf } from "./functions.ts";
import { importRules } from "./imports.ts";
import { declareDocumentedTypes, isUntyped } from "./jsdoc.ts";
import { hasMethods } from "./members.ts";
import { javascriptModules } from "./modules.ts";
import { PRELUDE } from "./prelude.ts";
import { prepareJavaScript, prepareTypeScript } from "./prepare.ts";
import { expressionRules } from "./rules.ts";
import { typeRules } from "./types.ts";
import { readBody } from "./variables.ts";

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
  prepare: prepareJavaScript,
  read: (root, x) => {
    if (isUntyped(x)) declareDocumentedTypes(root.source, x);
    readBody(root, x);
  },
  rules: {
    ...expressionRules,
    ...conditionRules,
    ...callRules,
    ...assignmentRules,
    ...definitionRules,
    ...importRules,
    ...typeRules,
  },
  deferredArguments: (node, x) => {
    if (isFunction(node)) return lambdaOutline(x, parametersOf(node).length);
    return node.type === "object" && hasMethods(node) ? UNKNOWN : undefined;
  },
  roles: [[Role.Type, "interface", "type"], [
    Role.Any,
    "function",
    "variable",
    "constant",
    "field",
  ]],
  hoists: true,
};

export const typescript: Language = {
  ...javascript,
  name: "typescript",
  grammar: "typescript",
  endings: [".ts", ".mts", ".cts"],
  prepare: prepareTypeScript,
};

export const tsx: Language = { ...typescript, grammar: "tsx", endings: [".tsx"] };
