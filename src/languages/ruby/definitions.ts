/** Ruby classes, modules and methods, and the calls in a class body that define things. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Definition, Extractor } from "../../extraction/extractor.ts";
import { Flag, Role, Special } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { basesOf, each, lastChild } from "../common.ts";
import type { Rules } from "../language.ts";

/** By file: the modules whose methods from here on are also functions of the module. */
const moduleFunctions = new WeakMap<Extractor, Set<number>>();

export const definitionRules: Rules = {
  ...each("class module", defineClass),
  singleton_class: (node, x) => {
    const read = () => x.flagged(Flag.Static, () => x.visitChildren(node.get("body")));
    if (node.first?.type === "self") read();
    else x.extend(x.visit(node.first), read);
  },
  method: (node, x) => defineMethod(node, x, 0),
  singleton_method: (node, x) => {
    const object = node.get("object");
    if (object?.type === "self") return defineMethod(node, x, Flag.Static);
    return x.extend(x.visit(object), () => defineMethod(node, x, Flag.Static, object?.text));
  },
  alias: (node, x) => defineAlias(node, node.first, node.last, x),
};

function defineClass(node: Node, x: Extractor): void {
  const path = node.get("name");
  if (!path) return;
  const scope = path.get("scope");
  const name = path.get("name") ?? path;
  const superclass = node.items("superclass");
  const kind = node.type === "class" ? "class" : "trait";
  const qualifier = scope?.text.replaceAll("::", ".");
  const bases = basesOf(superclass, (base) => x.expr.instance(x.visit(base)));
  const define = () =>
    x.defineType({ node, name, kind, qualifier, flags: Flag.Partial }, () => {}, () => {
      x.flags &= ~(Flag.Static | Flag.Private);
      x.self = x.expr.typeOf(x.self);
      x.locals.block(() => x.visitChildren(node.get("body")), true);
      // Included modules come before the superclass when a method is looked for.
      for (const [base, at] of bases) x.inherit(base, at);
    });
  if (scope) x.extend(x.visit(scope), define);
  else define();
}

function defineMethod(node: Node, x: Extractor, flags: number, qualifier?: string): Expr {
  const name = node.get("name");
  if (!name) return UNKNOWN;
  const isStatic = (flags | x.flags) & Flag.Static;
  const isConstructor = name.text === "initialize" && !isStatic;
  const isMember = x.typeScope !== 0 || qualifier !== undefined;
  const definition: Definition = {
    node,
    name,
    qualifier,
    kind: isConstructor ? "constructor" : isMember ? "method" : "function",
    also: isConstructor ? Special.Constructor : undefined,
    flags: flags | (name.text.startsWith("test_") ? Flag.Test : 0),
  };
  const isModuleFunction = moduleFunctions.get(x)?.has(x.scope);
  const method = x.defineFunction(definition, () => {
    if (x.typeScope) {
      x.self = isStatic ? x.expr.typeOf(x.expr.self(x.typeScope)) : x.expr.self(x.typeScope);
    }
    readParameters(node.get("parameters"), x, UNKNOWN);
    const body = node.get("body");
    x.returns(
      body?.type === "body_statement" ? lastChild(body, x, UNKNOWN) ?? UNKNOWN : x.visit(body),
    );
  });
  if (isModuleFunction) x.bind(name.text, method, { flags: Flag.Static, roles: Role.Call });
  return x.expr.builtin("Symbol");
}

export function readParameters(list: Node | undefined, x: Extractor, expected: Expr): void {
  list?.children.forEach((parameter, i) => {
    if (parameter.type === "destructured_parameter") return readParameters(parameter, x, UNKNOWN);
    x.visit(parameter.get("value"));
    x.parameter(UNKNOWN, "variadic");
    const name = parameter.get("name") ?? parameter;
    x.locals.declare(name.text, x.expr.parameter(expected, i));
  });
}

function defineAlias(
  node: Node,
  name: Node | undefined,
  original: Node | undefined,
  x: Extractor,
): void {
  if (!name || !original || !x.typeScope) return;
  const owner = x.flags & Flag.Static ? x.self : x.expr.self(x.typeScope);
  x.defineFunction({ node, name, label: symbolName(name), kind: "method" }, () => {
    const target = x.sites.refer(
      x.expr.member(owner, symbolName(original)),
      original,
      symbolName(original),
    );
    x.returns(x.call(target, original, []));
  });
}

function symbolName(node: Node): string {
  return node.text.replace(/^:|["']/g, "");
}

/** Reads a call in a class body that declares something. Returns false if it is an ordinary call. */
export function readDeclaration(
  method: string,
  node: Node,
  args: readonly Node[],
  x: Extractor,
): boolean {
  if (!x.inType) return false;
  const symbols = args.filter(({ type }) => type === "simple_symbol" || type === "string");
  const staticFlag = x.flags & Flag.Static;
  switch (method) {
    case "include":
    case "prepend":
    case "extend":
      for (const arg of args.toReversed()) {
        const mixin = arg.type === "self" ? x.expr.owner(x.scope) : x.visit(arg);
        if (method === "extend" || staticFlag) {
          x.bind(Special.Wildcard, mixin, { flags: Flag.Static });
        } else x.inherit(x.expr.instance(mixin), arg);
      }
      return true;
    case "module_function":
      if (args.length === 0) {
        moduleFunctions.set(x, (moduleFunctions.get(x) ?? new Set()).add(x.scope));
      }
      for (const name of symbols.map(symbolName)) {
        x.bind(name, x.expr.member(x.expr.self(x.scope), name), {
          flags: Flag.Static,
          roles: Role.Call,
        });
      }
      return true;
    case "private":
    case "protected":
    case "public":
      if (args.length === 0) {
        x.flags = method === "public" ? x.flags & ~Flag.Private : x.flags | Flag.Private;
      }
      x.visitAll(args);
      return true;
    case "alias_method":
      defineAlias(node, symbols[0], symbols[1], x);
      return true;
    case "attr_reader":
    case "attr_writer":
    case "attr_accessor":
      for (const name of symbols) {
        const label = symbolName(name);
        const also = method === "attr_reader" ? undefined : `${label}=`;
        const owner = staticFlag ? x.self : x.expr.self(x.scope);
        x.define(
          { node, name, label, also, kind: "method" },
          () => x.expr.function([], x.expr.member(owner, `@${label}`), 0, true),
        );
      }
      return true;
    default:
      return false;
  }
}
