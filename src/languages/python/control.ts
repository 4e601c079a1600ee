/** Python's branches and loops, and what their conditions say about variables. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Flag } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { each } from "../common.ts";
import type { Rules } from "../language.ts";
import { assign } from "./assignments.ts";
import { elementOf, typeOf } from "./types.ts";

const JUMP = /^(return|raise|continue|break)_statement$/;
const OTHER_PLATFORM =
  /^(sys\.platform|os\.name|platform\.system\(\))\W+(startswith\W+)?(win|nt|cygwin|darwin|java)/i;
const OLD_VERSION = /^sys\.version_info(\[[:\d]+\])? *</;
const NEW_VERSION = /^sys\.version_info(\[[:\d]+\])? *>/;

export const controlRules: Rules = {
  if_statement: conditional,
  // Python has no block scope: a name assigned in a branch lives on after it.
  ...each("else_clause while_statement", (node, x) => x.locals.branch(() => x.visitChildren(node))),
  for_statement: (node, x) => {
    const element = loopVariable(node, x.visit(node.get("right")), x);
    x.locals.branch(() => {
      assign(node.get("left"), element, x, node.get("left") ?? node);
      x.visit(node.get("body"));
    });
    x.visit(node.get("alternative"));
  },
  with_item: (node, x) => {
    const item = node.first;
    if (item?.type !== "as_pattern") return x.visitChildren(node);
    const manager = x.visit(item.first);
    const entered = x.expr.otherwise(
      x.expr.method(manager, "__aenter__"),
      x.expr.method(manager, "__enter__"),
    );
    assign(item.get("alias")?.first, entered, x, node);
  },
  except_clause: (node, x) => {
    const caught = node.find("as_pattern");
    if (!caught) return x.locals.branch(() => x.visitChildren(node));
    const type = classesIn(caught.first!, x);
    const isGroup = node.before(caught).includes("*");
    x.locals.branch(() => {
      assign(caught.get("alias")?.first, isGroup ? UNKNOWN : type, x, caught);
      x.visit(node.find("block"));
    });
  },
  match_statement: (node, x) => {
    const subjects = node.getAll("subject");
    x.visitAll(subjects);
    const name = subjects.length === 1 ? subjects[0].text : "";
    for (const clause of node.items("body")) {
      x.locals.branch(() => {
        const types = clause.findAll("case_pattern").map((pattern) => readPattern(pattern, x));
        x.locals.narrowed(name, types.length === 1 ? types[0] : UNKNOWN, () => {
          x.visit(clause.get("guard"));
          x.visit(clause.get("consequence"));
        });
      });
    }
  },
  assert_statement: (node, x) => {
    x.visitChildren(node);
    narrowFromHere(node.first, x);
  },
};

/** What a `for` or `async for` takes from `iterable`. */
export function loopVariable(loop: Node, iterable: Expr, x: Extractor): Expr {
  const element = elementOf(iterable, x);
  if (!loop.source.startsWith("async", loop.start)) return element;
  const awaited = x.expr.method(x.expr.method(iterable, "__aiter__"), "__anext__");
  return x.expr.otherwise(awaited, element);
}

function conditional(node: Node, x: Extractor): void {
  let isSettled = false;
  for (const clause of [node, ...node.getAll("alternative")]) {
    const condition = clause.get("condition");
    x.visit(condition);
    const usually = condition && usualOutcome(condition);
    const body = clause.get("consequence") ?? clause.get("body");
    const read = () => x.locals.branch(() => narrowedBy(condition, x, () => x.visit(body)));
    x.flagged(isSettled || usually === false ? Flag.Inactive : 0, read);
    isSettled ||= usually === true;
  }
  const condition = node.get("condition");
  const leaves = JUMP.test(node.get("consequence")?.last?.type ?? "");
  if (leaves && condition?.type === "not_operator") narrowFromHere(condition.first, x);
  if (!x.inFunction && /^__name__\s*==\s*.__main__.$/.test(condition?.text ?? "")) {
    x.facts.symbols.flags[0] |= Flag.Entry;
  }
}

/** What a test of the platform or version gives for a current Python on Linux. */
function usualOutcome(condition: Node): boolean | undefined {
  if (condition.type === "boolean_operator") return undefined;
  const { text } = condition;
  if (OTHER_PLATFORM.test(text)) return text.includes("!=");
  return NEW_VERSION.test(text) || (OLD_VERSION.test(text) ? false : undefined);
}

export function narrowedBy(condition: Node | undefined, x: Extractor, body: () => Expr): Expr {
  const check = instanceCheck(condition, x);
  return check ? x.locals.narrowed(...check, body) : body();
}

function narrowFromHere(condition: Node | undefined, x: Extractor): void {
  const [name, type] = instanceCheck(condition, x) ?? [];
  const local = name && x.locals.findHere(name);
  if (local && type && !local.alias) x.locals.assign(local, type);
}

/** The variable and type of `isinstance(variable, type)`, alone or as a part of an `and`. */
function instanceCheck(node: Node | undefined, x: Extractor): [string, Expr] | undefined {
  if (node?.type === "parenthesized_expression") return instanceCheck(node.first, x);
  if (node?.type === "boolean_operator" && node.operator === "and") {
    return instanceCheck(node.first, x) ?? instanceCheck(node.last, x);
  }
  if (node?.type !== "call" || node.first?.text !== "isinstance") return undefined;
  const [subject, types] = node.items("arguments");
  if (subject?.type !== "identifier" || !types) return undefined;
  return [subject.text, classesIn(types, x)];
}

/** An instance of any class in `A`, `(A, B)` or `A | B`. */
function classesIn(node: Node, x: Extractor): Expr {
  const options = node.type === "tuple" ? node.children : [node];
  return x.expr.anyOf(options.map((option) => typeOf(option, x)));
}

/** Assigns the names that a `case` pattern captures, and returns the type of what matches it. */
function readPattern(pattern: Node, x: Extractor): Expr {
  const readAll = (parts: readonly Node[]) => parts.map((part) => readPattern(part, x));
  const [first, ...rest] = pattern.children;
  switch (pattern.type) {
    case "case_pattern":
    case "union_pattern":
      return x.expr.anyOf(readAll(pattern.children));
    case "class_pattern":
      readAll(rest);
      return x.expr.instance(dottedName(first, x));
    case "as_pattern": {
      const type = readPattern(first, x);
      assign(pattern.last, type, x, pattern);
      return type;
    }
    case "dotted_name":
    case "splat_pattern":
      if (rest.length) dottedName(pattern, x);
      else assign(first, UNKNOWN, x, pattern);
      return UNKNOWN;
    default:
      readAll(pattern.children);
      return UNKNOWN;
  }
}

function dottedName({ children: [first, ...rest] }: Node, x: Extractor): Expr {
  return rest.reduce((owner, name) => x.member(owner, name), x.visit(first));
}
