import { Role } from "../../extraction/facts.ts";
import type { Language } from "../language.ts";
import { creationRules } from "./creation.ts";
import { definitionRules } from "./definitions.ts";
import { lambdaRules, outlineOf } from "./lambdas.ts";
import { memberRules } from "./members.ts";
import { patternRules } from "./patterns.ts";
import { PRELUDE } from "./prelude.ts";
import { prepare } from "./prepare.ts";
import { projects } from "./projects.ts";
import { queryRules } from "./queries.ts";
import { expressionRules } from "./rules.ts";

export const csharp: Language = {
  name: "csharp",
  grammar: "c_sharp",
  endings: [".cs"],
  family: {
    name: "csharp",
    prelude: { grammar: "c_sharp", text: PRELUDE },
    modules: projects,
    sharedNamespace: () => "",
    implicitMembers: true,
    overloads: true,
    separateInterfaces: true,
    invocableMembers: true,
    topType: "Object",
  },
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
