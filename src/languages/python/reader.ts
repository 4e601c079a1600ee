/** How Python is read. */
import { NOTHING } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { lambdaOutline } from "../common.ts";
import type { Reader } from "../language.ts";
import { rules } from "./rules.ts";
import { Role, Special } from "../../extraction/facts.ts";
import { summarize } from "../../extraction/documentation.ts";
import { docstring } from "./definitions.ts";

export const python: Reader = {
  grammar: "python",
  read: (root, x) => {
    x.facts.symbols.doc[0] = summarize(docstring(root) ?? "");
    x.visitChildren(root);
    bindListed(root.source, x);
  },
  rules,
  deferredArguments: (node, x) => {
    // Keywords are not matched to parameters, but `key` has a fixed place in the prelude.
    const isKey = node.type === "keyword_argument" && node.first!.text === "key";
    const value = isKey ? node.last! : node;
    return value.type === "lambda" ? lambdaOutline(x, value.items("parameters").length) : undefined;
  },
  roles: [[Role.Any, "variable", "constant", "field"]],
  hoists: true,
};

/** Reads `__all__` where it is one plain list that nothing adds to. */
function bindListed(source: string, x: Extractor): void {
  const [, list, ...others] = source.split("__all__");
  const items = others.length
    ? undefined
    : /^\s*=\s*[[(]((?:[\s,]|"\w+"|'\w+'|#.*\n)*)[\])] *\n/.exec(list ?? "")?.[1];
  if (items === undefined) return;
  for (const name of ["", ...items.match(/(?<=["'])\w+(?=["'])/g) ?? []]) {
    x.bind(Special.Listed + name, NOTHING);
  }
}
