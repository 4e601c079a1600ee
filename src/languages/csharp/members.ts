/** The members of C# types. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Definition, Extractor, Signature } from "../../extraction/extractor.ts";
import { Flag, type Kind, KINDS, Special } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { declareTyped, each } from "../common.ts";
import type { Rules } from "../language.ts";
import { INDEXER, itemOf, typeOf, typeParametersOf } from "./types.ts";

const TEST_ATTRIBUTE = /\b(Fact|Theory|Test|TestCase|TestMethod|Benchmark)\b/;
const ENTRY_ATTRIBUTE = /\b(Http(Get|Post|Put|Patch|Delete)|Route|Function(Name)?)\b/;

export const memberRules: Rules = {
  method_declaration: (node, x) => defineMethod(node, describe(node, "method"), x),
  local_function_statement: (node, x) => defineMethod(node, describe(node, "function"), x),
  constructor_declaration: (node, x) => {
    const definition = describe(node, "constructor");
    const key = hasModifier(node, "static") ? "<static>" : Special.Constructor;
    defineMethod(node, definition && { ...definition, key }, x);
  },
  ...each(
    "operator_declaration conversion_operator_declaration destructor_declaration",
    (node, x) => {
      const parameters = node.get("parameters");
      const header = node.before(parameters);
      const label = /(operator\b.*|~.*)$/s.exec(header)?.[1].replace(/\s+/g, " ").trim();
      if (!parameters || !label) return;
      const key = /\bimplicit\s+operator\b/.test(header) ? "$convert" : label;
      defineMethod(node, { ...describe(node, "method", parameters)!, label, key }, x);
    },
  ),
  ...each("property_declaration event_declaration indexer_declaration", defineProperty),
  ...each("field_declaration event_field_declaration", (node, x) => {
    const declaration = node.find("variable_declaration");
    x.visitAll(node.findAll("attribute_list"));
    const type = typeOf(declaration?.get("type"), x);
    for (const declarator of declaration?.findAll("variable_declarator") ?? []) {
      const definition = describe(node, "field", declarator.get("name"));
      if (!definition) continue;
      x.define(definition, () => {
        x.visit(declarator.children[1], type);
        return type;
      });
    }
  }),
};

export function describe(node: Node, kind: Kind, name = node.get("name")): Definition | undefined {
  const attributes = node.findAll("attribute_list").map(({ text }) => text).join();
  const flags = (hasModifier(node, "private", "internal", "file") ? Flag.Private : 0) |
    (hasModifier(node, "static") ? Flag.Static : 0) |
    (hasModifier(node, "partial") ? Flag.Partial : 0) |
    (TEST_ATTRIBUTE.test(attributes) ? Flag.Test : 0) |
    (ENTRY_ATTRIBUTE.test(attributes) || name?.text === "Main" ? Flag.Entry : 0);
  // `void I.M()` is reached only through the interface.
  const roles = node.find("explicit_interface_specifier") && 0;
  return name && { node, name, kind, flags, roles };
}

export function hasModifier(node: Node, ...words: string[]): boolean {
  return node.children.some((child) => child.type === "modifier" && words.includes(child.text));
}

/** `extension(T receiver) { ... }`: its instance methods are extension methods of the class around it. */
export function readExtensionBlock(block: Node, x: Extractor): void {
  const receiver = block.find("parameter_list")?.first;
  for (const node of block.items("body")) {
    if (node.type === "method_declaration" && !hasModifier(node, "static")) {
      defineMethod(node, describe(node, "method"), x, block);
      continue;
    }
    x.locals.block(() => {
      x.declareTypeVariables(typeParametersOf(block, x));
      // Without a name for the receiver, the grammar takes its type for one.
      const type = typeOf(receiver?.get("type") ?? receiver?.get("name"), x);
      if (receiver?.get("type")) declareTyped(x, receiver.get("name"), type);
      x.extend(type, () => x.visit(node));
    });
  }
}

function defineMethod(
  node: Node,
  definition: Definition | undefined,
  x: Extractor,
  extensionBlock?: Node,
): void {
  if (!definition) return;
  const body = node.get("body");
  const first = node.items("parameters")[0];
  if (extensionBlock || first && hasModifier(first, "this")) definition.flags! |= Flag.Extension;
  const isOpen = hasModifier(node, "public", "protected", "internal");
  if (!isOpen && KINDS[x.facts.symbols.kind[x.symbol]] !== "interface") {
    definition.flags! |= Flag.Hidden | Flag.Private;
  }
  if (!body && definition.flags! & Flag.Partial) definition.flags! |= Flag.Declaration;
  x.defineFunction(definition, (signature) => {
    x.visitAll(node.findAll("attribute_list"));
    if (extensionBlock) {
      x.typeParameters(typeParametersOf(extensionBlock, x));
      readParameters(extensionBlock.find("parameter_list")?.children ?? [], x);
    }
    x.typeParameters(typeParametersOf(node, x));
    readSignature(node, x, signature);
    const initializer = node.find("constructor_initializer");
    if (initializer?.first) {
      const isBase = /\bbase\b/.test(initializer.before(initializer.first));
      const type = x.expr.typeOf(isBase ? x.expr.super(x.typeScope) : x.self);
      x.sites.refer(type, initializer, isBase ? "base" : "this");
      x.construct(type, initializer, initializer.first.children);
    }
    if (hasModifier(node, "async")) {
      // Inside, `return` gives what the task holds.
      const task = signature.result!;
      signature.result = x.expr.member(task, "Result");
      x.visit(body, signature.result);
      signature.result = task;
    } else x.visit(body, signature.result);
  });
}

export function readSignature(node: Node, x: Extractor, signature: Signature): void {
  signature.result = typeOf(node.get("returns") ?? node.get("type"), x);
  readParameters(node.items("parameters"), x);
}

/** `expected` is the delegate type that gives a lambda's parameters the types that they leave out. */
export function readParameters(
  parameters: readonly Node[],
  x: Extractor,
  expected: Expr = UNKNOWN,
): void {
  parameters.forEach((parameter, i) => {
    // The grammar puts the type and name of a `params` parameter directly in the list.
    if (parameter.field === "type") return;
    if (parameter.type === "attribute_list") return void x.visit(parameter);
    x.visitAll(parameter.findAll("attribute_list"));
    const isBare = parameter.field === "name";
    const name = parameter.get("name") ?? parameter;
    const type = typeOf(isBare ? parameters[i - 1] : parameter.get("type"), x);
    const fallback = parameter.last !== name ? parameter.last : undefined;
    x.visit(fallback, type);
    const arity = isBare ? "variadic" : fallback ? "optional" : "required";
    x.parameter(x.expr.named(isBare ? itemOf(type, x) : type, name.text), arity);
    declareTyped(x, name, type || x.expr.parameter(expected, i));
  });
}

function defineProperty(node: Node, x: Extractor): void {
  const parameters = node.get("parameters");
  const definition = describe(node, "property", node.get("name") ?? parameters);
  if (!definition) return;
  x.define(parameters ? { ...definition, label: INDEXER } : definition, () => {
    const type = typeOf(node.get("type"), x);
    x.visitAll(node.findAll("attribute_list"));
    x.function((signature) => {
      signature.result = type;
      readParameters(parameters?.children ?? [], x);
      for (const accessor of node.items("accessors")) {
        x.locals.block(() => {
          const body = accessor.get("body");
          if (!/\bget\s*$/.test(accessor.before(body))) {
            x.locals.declare("value", type, { typed: true });
          }
          x.locals.declare("field", type, { typed: true });
          x.visit(body, type);
        });
      }
      x.visit(node.get("value"), type);
    });
    return type;
  });
}
