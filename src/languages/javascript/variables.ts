/** Variables: their declarations, patterns and reach. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Definition, Extractor, Signature } from "../../extraction/extractor.ts";
import { ScopeKind } from "../../extraction/facts.ts";
import type { Local } from "../../extraction/locals.ts";
import type { Node } from "../../extraction/syntax.ts";
import { assignAlias, chainOf, trackOwner } from "./assignments.ts";
import { defineValue, unwrap } from "./definitions.ts";
import { isFunction } from "./functions.ts";
import { isImport } from "./imports.ts";
import { documentedType } from "./jsdoc.ts";
import { readInitial } from "./members.ts";
import { addObject, lastName, perFile } from "./owners.ts";
import { elementOf, typeOf } from "./types.ts";

const HOLDS_STATEMENTS = /_(statement|clause)$|^(statement_block|switch_\w+)$/;

/** A module's variables that start empty, and so get their type from assignments. */
const emptyVariablesIn = perFile(() => new Set<string>());
/** The locals that a `var` in an inner block declares, each with its function. */
const hoistedIn = perFile(() => new Map<Local | undefined, Signature | undefined>());
const usesVar = perFile((source) => /\bvar\s/.test(source));

/** Reads the statements of a file or function. */
export function readBody(body: Node, x: Extractor): void {
  for (const statement of body.children) {
    if (statement.type === "function_declaration") hoistFunction(statement.first!.text, x);
    else if (x.inFunction && usesVar(x) && statement.type !== "variable_declaration") {
      hoistVariables(statement, x);
    }
  }
  x.visitChildren(body);
}

function hoistFunction(name: string, x: Extractor): void {
  const value = addObject(name, x.expr.name(name), x);
  if (x.inFunction) x.locals.declare(name, value, { alias: true });
}

function hoistVariables(node: Node, x: Extractor): void {
  if (HOLDS_STATEMENTS.test(node.type)) {
    for (const child of node.children) hoistVariables(child, x);
  } else if (node.type === "variable_declaration") {
    for (const { first } of node.children) {
      if (first?.type !== "identifier" || x.locals.findHere(first.text)) continue;
      x.locals.declare(first.text, NOTHING);
      hoistedIn(x).set(x.locals.findHere(first.text), x.signature);
    }
  }
}

/** A block that defines functions or classes is a scope, so that they are not found outside it. */
export function readBlock(node: Node, x: Extractor): void {
  const defines = ({ type, children }: Node) =>
    type === "function_declaration" || type === "class_declaration" ||
    type === "lexical_declaration" && children.some(({ last }) => isDefinition(last));
  if (!node.children.some(defines) || node.find("variable_declaration")) {
    return x.locals.block(() => x.visitChildren(node));
  }
  x.within(x.newScope(ScopeKind.Function), () => x.locals.block(() => x.visitChildren(node)));
}

function isDefinition(value: Node | undefined): boolean {
  return isFunction(unwrap(value)) || value?.type === "class";
}

export function declareVariable(
  declarator: Node,
  x: Extractor,
  common: Omit<Definition, "name">,
  isVar: boolean,
): void {
  const pattern = declarator.get("name");
  if (!pattern) return;
  const { targets, value } = chainOf(withoutItself(declarator.get("value"), pattern));
  const annotation = declarator.get("type");
  const isLocal = x.inFunction || x.locals.inBlock && x.symbol === 0 && !isVar;
  const isName = pattern.type === "identifier";
  let result: Expr;
  if (isImport(value)) {
    result = x.visit(value);
    bindPattern(pattern, result, x, (name, part) => {
      x.bind(name.text, part, { visibility: common.visibility });
      if (x.inFunction) x.locals.declare(name.text, part, { alias: true });
    });
  } else if (isName && !isLocal && !annotation && (!value || value.type === "null")) {
    if (x.scope === 0) emptyVariablesIn(x).add(pattern.text);
    result = documentedType(common.start!, x) || NOTHING;
    x.assignVariable({ ...common, name: pattern }, result);
  } else if (isName && (!isLocal || isDefinition(value))) {
    result = defineValue({ ...common, name: pattern }, value, x, annotation);
  } else {
    const declared = annotation ? typeOf(annotation, x) : documentedType(common.start!, x);
    const initial = value ? readInitial(value, x, declared) : NOTHING;
    result = annotation ? declared : x.expr.otherwise(declared, initial);
    bindPattern(pattern, result, x, (name, part) => {
      if (!isLocal) x.define({ ...common, name }, () => part);
      else if (isVar && isHoisted(name.text, x)) assignName(name, part, x);
      else x.hoist(name.text, part, declared !== UNKNOWN || annotation !== undefined);
    });
  }
  if (isName && (!annotation || isFunction(value))) trackOwner(pattern.text, value, result, x);
  for (const target of targets) assignAlias(target, value!, result, x);
}

/** `var name = name || {}` is how a script opens its namespace. */
function withoutItself(value: Node | undefined, name: Node): Node | undefined {
  const isOpened = value?.type === "binary_expression" && value.last!.type === "object" &&
    lastName(value.first!) === name.text;
  return isOpened ? value.last : value;
}

function isHoisted(name: string, x: Extractor): boolean {
  return x.signature !== undefined && hoistedIn(x).get(x.locals.find(name)) === x.signature;
}

export function assignName(name: Node, value: Expr, x: Extractor): void {
  const local = x.locals.find(name.text);
  if (local && !local.alias) x.locals.assign(local, value);
  else if (!local && emptyVariablesIn(x).has(name.text)) {
    x.assignVariable({ node: name, name, kind: "variable", scope: 0 }, value);
  } else x.identifier(name);
}

/** Calls `bind` with each name in a pattern and the part of the value that it gets. */
export function bindPattern(
  pattern: Node | undefined,
  value: Expr,
  x: Extractor,
  bind: (name: Node, value: Expr) => void,
): void {
  switch (pattern?.type) {
    case "identifier":
      return bind(pattern, value);
    case "shorthand_property_identifier_pattern":
      return bind(pattern, x.member(value, pattern));
    case "pair_pattern":
      return bindPattern(pattern.last, x.member(value, pattern.first), x, bind);
    case "assignment_pattern":
    case "object_assignment_pattern": {
      // A constructed default tells the type. A function or literal says little about the others.
      const fallback = x.visit(pattern.last);
      const tellsType = pattern.last!.type === "new_expression";
      return bindPattern(
        pattern.first,
        tellsType ? x.expr.otherwise(value, fallback) : value,
        x,
        bind,
      );
    }
    case "rest_pattern":
      return bindPattern(pattern.first, value, x, bind);
    case "object_pattern":
      return pattern.children.forEach((part) => bindPattern(part, value, x, bind));
    case "array_pattern": {
      let [position, end] = [0, pattern.start];
      return pattern.children.forEach((part) => {
        // Holes have no node, so positions are counted from the commas.
        position += pattern.source.slice(end, part.start).split(",").length - 1;
        end = part.end;
        const item = x.expr.otherwise(x.expr.item(value, position), elementOf(value, x));
        bindPattern(part, part.type === "rest_pattern" ? value : item, x, bind);
      });
    }
    default:
      x.visit(pattern);
  }
}
