/** Query expressions, whose clauses declare variables for the clauses after them. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import type { Node } from "../../extraction/syntax.ts";
import { declareTyped } from "../common.ts";
import type { Rules } from "../language.ts";
import { itemOf, typeOf } from "./types.ts";

export const queryRules: Rules = {
  query_expression: (node, x) =>
    x.locals.block(() => {
      let selected = UNKNOWN;
      for (const clause of node.children) {
        // A bare name follows `into`.
        if (clause.type === "identifier") declareTyped(x, clause, selected);
        else selected = x.visit(clause);
      }
      return x.expr.builtin("IEnumerable", selected);
    }),
  from_clause: (node, x) => void declareRange(node, x),
  join_clause: (node, x) => {
    const [item, rest] = declareRange(node, x);
    for (const part of rest) {
      if (part.type !== "join_into_clause") x.visit(part);
      else declareTyped(x, part.first, x.expr.builtin("IEnumerable", item));
    }
  },
  let_clause: (node, x) => declareTyped(x, node.first, x.visit(node.last)),
  select_clause: (node, x) => x.visit(node.first),
  group_clause: (node, x) => {
    const [item, key] = x.visitAll(node.children);
    return x.expr.builtin("IGrouping", key, item);
  },
};

/** Reads `Type name in source`, and returns the variable's type and the rest of the clause. */
function declareRange(clause: Node, x: Extractor): [Expr, Node[]] {
  const [name, source, ...rest] = clause.children.filter(({ field }) => field !== "type");
  const item = itemOf(x.visit(source), x);
  const type = typeOf(clause.get("type"), x) || item;
  declareTyped(x, name, type);
  return [type, rest];
}
