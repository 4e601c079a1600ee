/** The members of classes, interfaces and object literals. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Definition, Extractor } from "../../extraction/extractor.ts";
import { categoryOf, Flag, KINDS, Op, Special, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { defineValue } from "./definitions.ts";
import { defineFunction, isFunction, readFunction } from "./functions.ts";
import { unquote } from "./imports.ts";
import { documentedType } from "./jsdoc.ts";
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
  if (member.type === "class_static_block") x.self = x.expr.typeOf(x.self);
  if (member.type === "call_signature" || member.type === "construct_signature") {
    const type = x.function((signature) => readFunction(member, x, signature));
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
      x.assignVariable(definition, documentedType(start, x) || NOTHING);
    } else {
      // A method can implement a property that holds a function, and fields have no overrides.
      const holdsFunction = member.type === "property_signature" &&
        member.get("type")?.first?.type === "function_type";
      if (holdsFunction) definition.kind = "property";
      defineValue(definition, member.get("value"), x, member.get("type"));
    }
  } else if (/\b[gs]et\s+$/.test(modifiers)) {
    x.define({ ...definition, kind: "property" }, () => {
      const accessor = x.function((signature) =>
        readFunction(member, x, signature, { keepsThis: true })
      );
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
  return readObject(node, x, expected);
}

/** Reads a value that gets a name. An object then has a type of its own, to take more members. */
export function readInitial(node: Node | undefined, x: Extractor, expected: Expr = UNKNOWN): Expr {
  return node?.type === "object" ? readObject(node, x, expected) : x.visit(node, expected);
}

function readObject(node: Node, x: Extractor, expected: Expr): Expr {
  const { self, typeScope } = x;
  return x.anonymousType(() => {
    // Its methods implement those of the type that it is declared to have, if that one is known.
    if (x.expr.table.op[expected] === Op.Instance && hasMethods(node)) {
      x.inherit(x.expr.otherwise(expected, NOTHING), node);
    }
    readProperties(node, x, expected, { self, typeScope });
  });
}

export function hasMethods(object: Node): boolean {
  return object.children.some(({ last, type }) => type === "method_definition" || isFunction(last));
}

/** `outer` is the `this` of values and arrow functions; methods get the object itself. */
export function readProperties(
  node: Node,
  x: Extractor,
  expected: Expr,
  outer: { self: Expr; typeScope: number },
  qualifier?: string,
): void {
  for (const member of node.children) {
    x.within(x.scope, () => {
      const isMethod = member.type === "method_definition" && member.first?.start === member.start;
      if (isMethod) {
        return readPair(
          member,
          x,
          expected && x.expr.member(expected, unquote(member.first!)),
          qualifier,
        );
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
        readPair(member, x, expected && x.expr.member(expected, unquote(key!)), qualifier);
      }
    });
  }
}

function readPair(pair: Node, x: Extractor, expected: Expr, qualifier?: string): void {
  const [name, value] = [pair.first!, pair.type === "pair" ? pair.last! : pair];
  if (value === pair || isFunction(value)) {
    const method: Definition = {
      node: pair,
      name,
      label: unquote(name),
      kind: "method",
      qualifier,
    };
    defineFunction({ ...method, ...MEMBER }, value, x, () => expected);
  } else {
    x.bind(unquote(name), x.visit(value, expected), MEMBER);
  }
}
