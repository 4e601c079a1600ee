/** How Ruby is read. */
import { Flag, Role } from "../../extraction/facts.ts";
import { lambdaOutline } from "../common.ts";
import type { Reader } from "../language.ts";
import { rules } from "./rules.ts";

const RUN_AS_SCRIPT = /__FILE__ == \$(0|PROGRAM_NAME)|\$(0|PROGRAM_NAME) == __FILE__/;

export const ruby: Reader = {
  grammar: "ruby",
  read: (root, x) => {
    if (RUN_AS_SCRIPT.test(root.source)) x.facts.symbols.flags[0] |= Flag.Entry;
    x.visitChildren(root);
  },
  rules,
  deferredArguments: (node, x) =>
    node.field === "block" || node.type === "block_argument" ? lambdaOutline(x, 1) : undefined,
  roles: [[Role.Any, "constant"], [Role.Call, "method", "function"], [
    Role.Type | Role.Value,
    "class",
    "trait",
  ]],
  closedFunctions: true,
};
