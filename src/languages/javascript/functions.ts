/** Functions and their parameters. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Definition, Extractor, Signature } from "../../extraction/extractor.ts";
import { Flag, ScopeKind, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { type Doc, docBefore, documentedParameter, readTemplates, taggedType } from "./jsdoc.ts";
import { isConstructorFunction } from "./prototypes.ts";
import { awaited, elementOf, readTypeParameters, typeOf } from "./types.ts";
import { bindPattern, readBody } from "./variables.ts";

interface FunctionContext {
  /** The function type that its place wants. */
  expected?: Expr;
  /** It has the `this` of the code around it, as a method has its class's. */
  keepsThis?: boolean;
  /** Where its documentation ends, if not right before it. */
  start?: number;
}

export function isFunction(node: Node | undefined): boolean {
  return node?.type === "arrow_function" || node?.type === "function_expression" ||
    node?.type === "generator_function";
}

export function parametersOf(node: Node): readonly Node[] {
  const only = node.get("parameter");
  return only ? [only] : node.items("parameters");
}

/** A function that is passed on is no symbol, unless it calls itself by its own name. */
export function functionValue(node: Node, x: Extractor, expected: Expr): Expr {
  const name = node.get("name");
  if (!name || !node.last!.text.includes(`${name.text}(`)) {
    return x.function((signature) => {
      if (name) x.locals.declare(name.text, UNKNOWN);
      readFunction(node, x, signature, { expected });
    });
  }
  const definition: Definition = { node, name, kind: "function", flags: Flag.Private };
  return x.within(
    x.newScope(ScopeKind.Function),
    () => x.locals.block(() => defineFunction(definition, node, x, () => expected)),
  );
}

/** `readExpected` gives the function type that it is declared to have. */
export function defineFunction(
  definition: Definition,
  node: Node,
  x: Extractor,
  readExpected?: () => Expr,
): Expr {
  const name = definition.label ?? definition.name.text;
  const ownName = isFunction(node) ? node.get("name")?.text : undefined;
  const start = definition.start ?? definition.node.start;
  const isMember = definition.kind !== "function";
  let inside = 0;
  const read = (signature: Signature, keepsThis: boolean) => {
    inside = x.scope;
    if (ownName) x.locals.declare(ownName, x.expr.name(ownName), { alias: true });
    readFunction(node, x, signature, { expected: readExpected?.(), keepsThis, start });
  };
  const isEntry = !isMember && /^(main|GET|POST|PUT|PATCH|DELETE)$/.test(name);
  const flags = (definition.flags ?? 0) | (isEntry ? Flag.Entry : 0);
  const mayConstruct = !isMember || definition.flags === Flag.Static;
  const declared = mayConstruct && isConstructorFunction(name, node, x)
    ? x.defineType({ ...definition, kind: "class" }, () => {}, () => {
      x.function((signature) => read(signature, true));
    })
    : x.defineFunction({ ...definition, flags }, (signature) => read(signature, isMember));
  if (ownName) x.bind(ownName, declared, { scope: inside });
  return declared;
}

export function readFunction(
  node: Node,
  x: Extractor,
  signature: Signature,
  { expected = UNKNOWN, keepsThis = false, start = node.start }: FunctionContext = {},
): void {
  if (node.type !== "arrow_function" && !keepsThis) x.self = UNKNOWN;
  const doc = docBefore(start, x);
  readTypeParameters(node, x);
  if (doc.length) readTemplates(doc, x);
  expected ||= taggedType(doc, /^type$/, x);
  for (const parameter of parametersOf(node)) readParameter(parameter, x, signature, expected, doc);
  const annotation = node.get("return_type") ?? node.get("type");
  const body = node.get("body");
  if (annotation) signature.result = typeOf(annotation, x);
  else if (!body) signature.result = UNKNOWN;
  else {
    const modifiers = node.before(node.get("name") ?? node.first);
    const documented = taggedType(doc, /^returns?$/, x);
    signature.wrap = (result) => x.expr.otherwise(documented, wrapped(result, modifiers, x));
  }
  if (body?.type === "statement_block") readBody(body, x);
  else if (body) x.returns(x.visit(body, signature.result));
}

function wrapped(result: Expr, modifiers: string, x: Extractor): Expr {
  if (modifiers.includes("*")) return x.expr.builtin("Iterable", result);
  return /\basync\b/.test(modifiers) ? x.expr.builtin("Promise", awaited(result, x)) : result;
}

function readParameter(
  parameter: Node,
  x: Extractor,
  signature: Signature,
  expected: Expr,
  doc: Doc,
): void {
  const pattern = parameter.get("pattern") ?? parameter;
  const annotation = parameter.get("type");
  x.visitAll(parameter.findAll("decorator"));
  const declared = annotation
    ? typeOf(annotation, x)
    : documentedParameter(doc, pattern, signature.parameters.length, x);
  if (pattern.type === "this") return void (x.self = declared);
  const fallback = parameter.type === "assignment_pattern" ? undefined : parameter.get("value");
  const initial = x.visit(fallback, declared);
  const isRest = pattern.type === "rest_pattern";
  const inferred = x.expr.otherwise(
    x.expr.parameter(expected, signature.parameters.length),
    isRest ? UNKNOWN : initial,
  );
  const type = annotation ? declared : x.expr.otherwise(declared, inferred);
  const isOptional = fallback || /^(optional_parameter|assignment_pattern)$/.test(parameter.type);
  x.parameter(
    isRest ? elementOf(declared, x) : declared,
    isRest ? "variadic" : isOptional ? "optional" : "required",
  );
  bindPattern(isRest ? pattern.first : pattern, type, x, (name, part) => {
    x.locals.declare(name.text, part, { typed: annotation !== undefined });
  });
  if (
    x.typeScope &&
    /\b(public|private|protected|readonly|override)\b/.test(parameter.before(pattern))
  ) {
    const field = { scope: x.typeScope, visibility: Visibility.Member };
    x.define({ node: parameter, name: pattern, kind: "field", ...field }, () => type);
  }
}
