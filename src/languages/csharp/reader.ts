/** How C# is read. */
import { Role } from "../../extraction/facts.ts";
import type { Reader } from "../language.ts";
import { creationRules } from "./creation.ts";
import { definitionRules } from "./definitions.ts";
import { lambdaRules, outlineOf } from "./lambdas.ts";
import { memberRules } from "./members.ts";
import { patternRules } from "./patterns.ts";
import { prepare } from "./prepare.ts";
import { queryRules } from "./queries.ts";
import { expressionRules } from "./rules.ts";

export const csharp: Reader = {
  grammar: "c_sharp",
  prepare,
  rules: {
    ...definitionRules,
    ...memberRules,
    ...expressionRules,
    ...creationRules,
    ...lambdaRules,
    ...patternRules,
    ...queryRules,
  },
  deferredArguments: outlineOf,
  roles: [[Role.Type, "class", "struct", "interface", "enum", "type"]],
};
