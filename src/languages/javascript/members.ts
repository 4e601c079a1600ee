/** The members of classes, interfaces and object literals. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Definition, Extractor } from "../../extraction/extractor.ts";
import { categoryOf, Flag, KINDS, Special, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { defineFunction, defineValue, isFunction, readFunction } from "./definitions.ts";
import { unquote } from "./imports.ts";
import { INDEXED, typeOf } from "./types.ts";

const MEMBER = { visibility: Visibility.Member };
const ENTRY_DECORATOR = /^@(Get|Post|Put|Patch|Delete|Query|Mutation)\(/;
const PLAIN_DATA = /^(string|number|true|false|null|template_string|unary_expression)$/;

export function readMembers(body: Node | undefined, x: Extractor): void {
  let decorators: Node[] = [];
  for (const member of body?.children ?? []) {
    if (member.type === "decorator") {
      decorators.push(member);
      continue;
    }
    x.within(
      x.scope,
      () => readMember(member, [...decorators, ...member.findAll("decorator")], x, body!),
    );
    decorators = [];
  }
}

function readMember(member: Node, decorators: Node[], x: Extractor, body: Node): void {
  const name = member.get("name") ?? member.get("property");
  x.visitAll(decorators);
  if (member.type === "index_signature") {
    return void x.bind(INDEXED, typeOf(member.get("type"), x), MEMBER);
  }
  if (member.type === "call_signature") {
    const type = x.function((signature) => readFunction(member, x, signature, UNKNOWN));
    return void x.bind(Special.Call, type, MEMBER);
  }
  if (!name) return void x.visit(member);
  if (name.type === "computed_property_name") x.visit(name);
  const modifiers = member.source.slice(
    member.findAll("decorator").at(-1)?.end ?? member.start,
    name.start,
  );
  const isStatic = /\bstatic\b/.test(modifiers);
  if (isStatic) x.self = x.expr.typeOf(x.self);
  const isPrivate = /\bprivate\b/.test(modifiers) || name.text.startsWith("#");
  const flags = (isStatic ? Flag.Static : 0) | (isPrivate ? Flag.Private : 0) |
    (decorators.some(({ text }) => ENTRY_DECORATOR.test(text)) ? Flag.Entry : 0);
  const start = Math.min(decorators[0]?.start ?? member.start, member.start);
  const definition: Definition = {
    node: member,
    name,
    label: unquote(name),
    kind: "field",
    start,
    flags,
    ...MEMBER,
  };

  if (!member.type.includes("method")) {
    // The fields of a type that is written inline are not worth a symbol each.
    const isInline = categoryOf(KINDS[x.facts.symbols.kind[x.symbol]]) !== "type";
    if (isInline && member.type === "property_signature") {
      x.bind(unquote(name), typeOf(member.get("type"), x), MEMBER);
    } else if (!member.get("value") && !member.get("type")) {
      x.assignVariable(definition, NOTHING);
    } else {
      defineValue(definition, member.get("value"), x, member.get("type"));
    }
  } else if (/\b[gs]et\s+$/.test(modifiers)) {
    x.define({ ...definition, kind: "property" }, () => {
      const accessor = x.function((signature) => readFunction(member, x, signature, UNKNOWN, true));
      return /\bget\s+$/.test(modifiers) ? x.expr.call(accessor) : x.expr.parameter(accessor, 0);
    });
  } else {
    const isConstructor = name.text === "constructor" && body.type === "class_body";
    const isOverload = member.type === "method_signature";
    defineFunction(
      {
        ...definition,
        kind: isConstructor ? "constructor" : "method",
        key: isConstructor ? Special.Constructor : undefined,
        flags: flags | (isOverload && body.type === "class_body" ? Flag.Declaration : 0),
      },
      member,
      x,
    );
  }
}

export function objectLiteral(node: Node, x: Extractor, expected: Expr): Expr {
  const isData = (member: Node) => member.type === "pair" && PLAIN_DATA.test(member.last!.type);
  if (node.children.length > 0 && node.children.every(isData)) {
    for (const { first, last } of node.children) {
      if (first!.type === "computed_property_name") x.visit(first);
      x.visit(last);
    }
    return x.expr.builtin("Object");
  }
  const { self, typeScope } = x;
  return x.anonymousType(() => readProperties(node, x, expected, { self, typeScope }));
}

/** `outer` is the `this` of values and arrow functions; methods get the object itself. */
export function readProperties(
  node: Node,
  x: Extractor,
  expected: Expr,
  outer: { self: Expr; typeScope: number },
): void {
  for (const member of node.children) {
    x.within(x.scope, () => {
      const isMethod = member.type === "method_definition" && member.first?.start === member.start;
      if (isMethod) {
        return readPair(member, x, expected && x.expr.member(expected, unquote(member.first!)));
      }
      if (member.type === "method_definition") return readMember(member, [], x, node);
      const { first: key, last: value } = member;
      if (!isFunction(value) || value!.type === "arrow_function") Object.assign(x, outer);
      if (member.type === "shorthand_property_identifier") {
        x.bind(member.text, x.identifier(member), MEMBER);
      } else if (member.type === "spread_element") {
        x.bind(Special.Wildcard, x.visit(key), MEMBER);
      } else if (member.type !== "pair" || key!.type === "computed_property_name") {
        x.visitChildren(member);
      } else {
        readPair(member, x, expected && x.expr.member(expected, unquote(key!)));
      }
    });
  }
}

function readPair(pair: Node, x: Extractor, expected: Expr): void {
  const [name, value] = [pair.first!, pair.type === "pair" ? pair.last! : pair];
  if (value === pair || isFunction(value)) {
    x.defineFunction(
      { node: pair, name, label: unquote(name), kind: "method", ...MEMBER },
      (signature) => {
        readFunction(value, x, signature, expected, true);
      },
    );
  } else {
    x.bind(unquote(name), x.visit(value, expected), MEMBER);
  }
}
