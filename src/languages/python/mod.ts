import { lambdaOutline } from "../common.ts";
import type { Language } from "../language.ts";
import { pythonModules } from "./modules.ts";
import { PRELUDE } from "./prelude.ts";
import { rules } from "./rules.ts";
import { Role } from "../../extraction/facts.ts";
import { summarize } from "../../extraction/documentation.ts";
import { docstring } from "./definitions.ts";

export const python: Language = {
  name: "python",
  grammar: "python",
  endings: [".py", ".pyi", ".pyw"],
  family: {
    name: "python",
    prelude: { grammar: "python", text: PRELUDE },
    modules: pythonModules,
    callableTypes: true,
    topType: "object",
  },
  read: (root, x) => {
    x.facts.symbols.doc[0] = summarize(docstring(root) ?? "");
    x.visitChildren(root);
  },
  rules,
  deferredArguments: (node, x) =>
    node.type === "lambda" ? lambdaOutline(x, node.items("parameters").length) : undefined,
  roles: [[Role.Any, "variable", "constant", "field"]],
  hoists: true,
};
