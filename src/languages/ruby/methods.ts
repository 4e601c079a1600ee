/** Ruby methods and blocks. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Definition, Extractor } from "../../extraction/extractor.ts";
import { Flag, Role, Special } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { type DocumentedTypes, documentedTypes } from "./annotations.ts";
import { classSide, contextOf, instanceSide, type Method, withContext } from "./context.ts";
import { nameIn } from "./syntax.ts";

/** The methods that Ruby calls on a module with the class that mixes it in. */
const MIXIN_HOOK = /^(included|prepended|append_features)$/;

/** A member of the innermost class, even where it is written inside a block or method. */
export function memberAt(node: Node, name: Node, x: Extractor, label = nameIn(name)): Definition {
  const scope = x.scope === x.typeScope ? undefined : x.typeScope;
  return { node, name, label, scope, kind: x.typeScope ? "method" : "function" };
}

/** What the methods being defined are called on. */
export function receiverOfMembers(x: Extractor): Expr {
  return x.flags & Flag.Static ? classSide(x) : instanceSide(x);
}

export function defineMethod(node: Node, x: Extractor, qualifier?: string): Expr {
  const name = node.get("name");
  if (!name) return UNKNOWN;
  const isStatic = Boolean(x.flags & Flag.Static);
  const definition = { ...memberAt(node, name, x), qualifier };
  if (name.text === "initialize" && !isStatic) {
    definition.kind = "constructor";
    definition.also = Special.Constructor;
  }
  if (name.text.startsWith("test_")) definition.flags = Flag.Test;
  const self = receiverOfMembers(x);
  const isFunction = !isStatic && Boolean(contextOf(x).body?.definesFunctions);
  const parameters = node.items("parameters");
  const host = isStatic && MIXIN_HOOK.test(name.text) ? parameters[0]?.text : undefined;
  const declared = x.defineFunction(definition, (signature) => {
    const types = documentedTypes(node, x);
    const method: Method = { signature, yields: [], host };
    withContext(x, self, { method, eitherSide: isFunction }, () => {
      declareParameters(parameters, x, (name) => types.parameters.get(name) ?? UNKNOWN);
      x.returns(x.visit(node.get("body")));
    });
    finishSignature(method, types, x);
  });
  if (isFunction) x.bind(name.text, declared, { flags: Flag.Static, roles: Role.Call });
  return x.expr.builtin("Symbol");
}

function finishSignature(
  { signature, yields }: Method,
  types: DocumentedTypes,
  x: Extractor,
): void {
  const { expr } = x;
  // Ruby has no overloads, so the one parameter that matters is the block, wherever it stands.
  const width = Math.max(0, ...yields.map((values) => values.length));
  const yielded = Array.from(
    { length: width },
    (_, i) => expr.anyOf(yields.map((values) => values[i] ?? UNKNOWN)),
  );
  x.parameter(width ? expr.function(yielded, UNKNOWN) : UNKNOWN, "variadic");
  if (types.result) signature.result = expr.otherwise(types.result, expr.anyOf(signature.returned));
}

/** Reads a block or lambda. `expected` is the type of block that its method wants. */
export function readBlock(node: Node, x: Extractor, expected: Expr): Expr {
  const block = node.type === "lambda" ? node.get("body") : node;
  const parameters = node.get("parameters");
  return x.function(() => {
    const given = (position: number) => x.expr.parameter(expected, position);
    if (parameters) declareParameters(parameters.children, x, (_, position) => given(position));
    else {
      x.locals.declare("_1", given(0));
      x.locals.declare("_2", given(1));
      x.locals.declare("it", given(0));
    }
    x.returns(x.visit(block?.get("body")));
  });
}

function declareParameters(
  parameters: readonly Node[],
  x: Extractor,
  typeOf: (name: string, position: number) => Expr,
): void {
  parameters.forEach((parameter, position) => {
    const name = (parameter.get("name") ?? parameter).text;
    const fallback = parameter.get("value");
    switch (parameter.type) {
      case "destructured_parameter":
        return declareParameters(parameter.children, x, () => UNKNOWN);
      case "splat_parameter":
        return x.locals.declare(name, x.expr.builtin("Array", UNKNOWN));
      case "hash_splat_parameter":
        return x.locals.declare(name, x.expr.builtin("Hash", UNKNOWN));
      case "block_parameter":
        return x.locals.declare(name, x.expr.builtin("Proc", UNKNOWN));
      default: {
        const type = parameter.field === "locals" ? UNKNOWN : typeOf(name, position);
        x.locals.declare(name, fallback ? x.expr.either(type, x.visit(fallback)) : type);
      }
    }
  });
}

/** A method that a macro defines. `read` reads what it runs and gives what it returns. */
export function defineGenerated(definition: Definition, x: Extractor, read: () => Expr): void {
  x.define(definition, () => x.expr.function([], read(), 0, true));
}

/** A method that passes the call on to `target` of what `receiver` gives. */
export function defineForwarder(
  definition: Definition,
  receiver: () => Expr,
  target: Node,
  x: Extractor,
): void {
  defineGenerated(definition, x, () => {
    const name = nameIn(target);
    return x.call(x.sites.refer(x.expr.member(receiver(), name), target, name), target, []);
  });
}

export function defineAlias(node: Node, name: Node, original: Node, x: Extractor): void {
  const receiver = receiverOfMembers(x) || x.expr.global();
  defineForwarder(memberAt(node, name, x), () => receiver, original, x);
}

export function defineAttributes(
  node: Node,
  names: readonly Node[],
  access: "reader" | "writer" | "accessor",
  x: Extractor,
): void {
  for (const name of names) {
    const label = nameIn(name);
    const definition = memberAt(node, name, x, access === "writer" ? `${label}=` : label);
    if (access === "accessor") definition.also = `${label}=`;
    const held = x.expr.member(receiverOfMembers(x), `@${label}`);
    defineGenerated(definition, x, () => x.expr.otherwise(documentedTypes(node, x).result, held));
  }
}
