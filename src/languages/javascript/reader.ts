/** How JavaScript and TypeScript are read. */
import { UNKNOWN } from "../../extraction/expressions.ts";
import { Role } from "../../extraction/facts.ts";
import { lambdaOutline } from "../common.ts";
import type { Reader } from "../language.ts";
import { assignmentRules } from "./assignments.ts";
import { callRules } from "./calls.ts";
import { conditionRules } from "./conditions.ts";
import { definitionRules } from "./definitions.ts";
import { isFunction, parametersOf } from "./functions.ts";
import { importRules } from "./imports.ts";
import { declareDocumentedTypes, isUntyped } from "./jsdoc.ts";
import { hasMethods } from "./members.ts";
import { prepareJavaScript, prepareTypeScript } from "./prepare.ts";
import { expressionRules } from "./rules.ts";
import { typeRules } from "./types.ts";
import { readBody } from "./variables.ts";

export const javascript: Reader = {
  grammar: "javascript",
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

export const typescript: Reader = {
  ...javascript,
  grammar: "typescript",
  prepare: prepareTypeScript,
};

export const tsx: Reader = { ...typescript, grammar: "tsx" };
