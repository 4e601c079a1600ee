/** Ruby's branches, loops and jumps, all of which have a value. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import type { Node } from "../../extraction/syntax.ts";
import { each } from "../common.ts";
import type { Rules } from "../language.ts";
import { constantNamed } from "./annotations.ts";
import { assign, classIn, readPattern } from "./assignments.ts";
import { contextOf } from "./context.ts";
import { callAt, isConstant } from "./syntax.ts";

export const controlRules: Rules = {
  ...each("body_statement block_body then else begin parenthesized_statements", statements),
  ...each("if unless elsif conditional", (node, x) => {
    const condition = node.get("condition");
    x.visit(condition);
    const [ifTrue, ifFalse] = node.type === "unless"
      ? [undefined, condition]
      : [condition, undefined];
    const consequence = branch(node.get("consequence"), x, ...classTest(ifTrue, x));
    const alternative = branch(node.get("alternative"), x, ...classTest(ifFalse, x));
    return x.expr.either(consequence, alternative);
  }),
  ...each("if_modifier unless_modifier", (node, x) => {
    const condition = node.get("condition");
    x.visit(condition);
    const [name, type] = classTest(condition, x);
    if (node.type === "if_modifier") return branch(node.get("body"), x, name, type);
    const value = branch(node.get("body"), x);
    const isGuard = /^(return|next|break|raise)\b/.test(node.text);
    const local = isGuard && type ? x.locals.findHere(name) : undefined;
    if (local) x.locals.assign(local, type);
    return value;
  }),
  ...each("case case_match", (node, x) => {
    const subject = node.get("value");
    x.visit(subject);
    const name = subject?.type === "identifier" ? subject.text : "";
    const clauses = node.children.filter((clause) => clause !== subject);
    return x.expr.anyOf(clauses.map((clause) => {
      if (clause.type === "else") return branch(clause, x);
      const types = clause.getAll("pattern").map((pattern) =>
        clause.type === "when" ? classIn(pattern.first, x) : readPattern(pattern, x)
      );
      x.visit(clause.get("guard"));
      return branch(clause.get("body"), x, name, x.expr.anyOf(types));
    }));
  }),
  ...each("match_pattern test_pattern", (node, x) => {
    x.visit(node.get("value"));
    readPattern(node.get("pattern"), x);
  }),
  ...each("while until", (node, x) => x.locals.branch(() => x.visitChildren(node))),
  for: (node, x) => {
    const item = x.expr.method(x.visit(node.get("value")?.first), "first");
    assign(node.get("pattern"), item, node, x);
    branch(node.get("body"), x);
  },
  rescue: (node, x) =>
    x.locals.branch(() => {
      const types = x.visitAll(node.items("exceptions")).map((type) => x.expr.instance(type));
      assign(node.get("variable")?.first, x.expr.anyOf(types), node, x);
      return node.get("body") ? x.visit(node.get("body")) : NOTHING;
    }),
  rescue_modifier: (node, x) => x.expr.anyOf(x.visitAll(node.children)),
  ...each("return next", (node, x) => {
    const values = x.visitAll(node.first?.children ?? []);
    // `return` leaves the method even from inside a block.
    const signature = node.type === "return" ? contextOf(x).method?.signature : undefined;
    const value = values.length > 1 ? x.expr.builtin("Array", UNKNOWN) : values[0] ?? NOTHING;
    if (signature) signature.returned.push(value);
    else if (node.type === "return" || x.signature !== contextOf(x).method?.signature) {
      x.returns(value);
    }
    return NOTHING;
  }),
  yield: (node, x) => {
    const values = x.visitAll(node.first?.children ?? []);
    contextOf(x).method?.yields.push(values);
  },
};

/** The value of the last statement, or of a `rescue` clause. */
function statements(node: Node, x: Extractor): Expr {
  let value = NOTHING;
  let rescued = NOTHING;
  for (const child of node.children) {
    const result = x.visit(child);
    if (child.type === "rescue") rescued = x.expr.either(rescued, result);
    else if (child.type !== "ensure" && child.type !== "heredoc_body") value = result;
  }
  return x.expr.either(value, rescued);
}

/** Reads code that may not run, and in which the variable `name` has `type`. */
function branch(node: Node | undefined, x: Extractor, name = "", type = UNKNOWN): Expr {
  if (!node) return NOTHING;
  return x.locals.branch(() => x.locals.narrowed(name, type, () => x.visit(node)));
}

/** The variable and type of `variable.is_a?(Type)`, alone or at the start of an `&&`. */
export function classTest(condition: Node | undefined, x: Extractor): [string, Expr] {
  while (condition?.type === "binary" && condition.operator === "&&") condition = condition.first;
  const call = callAt(condition);
  const isTest = call?.receiver?.type === "identifier" && isConstant(call.args[0]) &&
    /^(is_a|kind_of|instance_of)\?$/.test(call.name);
  if (!isTest) return ["", UNKNOWN];
  return [call.receiver!.text, x.expr.instance(constantNamed(call.args[0].text, x))];
}
