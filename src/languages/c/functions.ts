/** C and C++ functions, and the macros that stand for the head of one. */
import { UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Flag, Special } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { declareTyped } from "../common.ts";
import { hasConst, markConstLocal, markConstMethod } from "./constness.ts";
import { atQualifier, innermost, linkage, readTemplate, templates } from "./placement.ts";
import { type Declarator, declaratorOf, declaredType, typeOf, typeThrough } from "./types.ts";

export function defineFunction(node: Node, declarator: Declarator, x: Extractor): void {
  const body = node.get("body");
  const head = declarator.function!;
  if (!node.get("type") && isMacroHead(declarator.name!, x)) {
    if (body) defineMacroBody(node, declarator.name!, head.items("parameters"), body, x);
    else x.identifier(declarator.name!);
    return;
  }
  // The result type stands before the qualifier, so it is named from outside it.
  const result = typeThrough(declarator.isPointer, typeOf(node.get("type"), x), x);
  const { flags = 0, visibility } = linkage(node, x);
  atQualifier(declarator.name!, x, (name, qualifier) => {
    const label = (name.type === "operator_cast" ? name.before(head).trim() : name.text)
      .replace(/^operator\s+(?=\W)/, "operator");
    const isConstructor = x.inType && !node.get("type") && /^\w+$/.test(label);
    const isPure = /=\s*(0|default|delete)\s*;$/.test(node.source.slice(head.end, node.end));
    x.defineFunction({
      node,
      name,
      label,
      qualifier,
      visibility,
      start: templates.get(node)?.start,
      kind: isConstructor ? "constructor" : x.inType ? "method" : "function",
      key: isConstructor ? Special.Constructor : label === "operator()" ? Special.Call : undefined,
      flags: flags | (hasConst(head) ? Flag.ReadOnly : 0) |
        (body || isPure ? 0 : Flag.Declaration) | (label === "main" ? Flag.Entry : 0),
    }, (signature) => {
      markConstMethod(head, signature);
      readTemplate(node, x);
      if (node.get("type")?.type !== "placeholder_type_specifier") signature.result = result;
      readHead(head, x);
      // The parameters of an old-style definition are declared after the head.
      x.visitAll(node.findAll("declaration"));
      for (const { first, last } of node.find("field_initializer_list")?.children ?? []) {
        // `name(…)` sets a field, or calls the constructor of a base.
        if (first) x.sites.refer(x.expr.name(innermost(first).text), innermost(first));
        x.visit(last);
      }
      x.visitChildren(body);
    });
  });
}

/** Without a result type, only a constructor can have a name in capitals. */
function isMacroHead({ text }: Node, x: Extractor): boolean {
  return /^[A-Z][A-Z\d_]*$/.test(text) && text !== x.strings.all[x.facts.symbols.name[x.symbol]];
}

/** `TEST(Suite, Name) { … }` is a function, and `TEST_F` a method of a class derived from `Suite`. */
export function defineMacroBody(
  node: Node,
  macro: Node,
  args: readonly Node[],
  body: Node,
  x: Extractor,
): void {
  const isTest = /TEST|SCENARIO/.test(macro.text);
  const words = args.map(({ text }) => text).filter((text) => /^\w+$/.test(text));
  const qualifier = isTest && words.length > 1 ? words[0] : undefined;
  const title = args.find(({ type }) => type === "string_literal")?.text.slice(1, -1);
  const label = words[qualifier ? 1 : 0] ?? title?.replace(/\W+/g, "_") ?? macro.text;
  const define = () =>
    x.defineFunction(
      {
        node,
        name: macro,
        label,
        qualifier,
        key: "",
        kind: "function",
        flags: isTest ? Flag.Test : 0,
      },
      () => x.visitChildren(body),
    );
  if (qualifier && /_[FP]$|^TYPED|FIXTURE/.test(macro.text)) {
    x.extend(x.expr.name(qualifier), define);
  } else define();
}

/** Reads the parameters of the current function or lambda, and a result type that follows them. */
export function readHead(head: Node | undefined, x: Extractor): void {
  const list = head?.get("parameters");
  for (const parameter of list?.children ?? []) {
    if (parameter.text === "void" || parameter.type === "variadic_parameter") continue;
    if (parameter.type === "ERROR") continue;
    const declarator = declaratorOf(parameter.get("declarator"));
    const type = declaredType(typeOf(parameter.get("type"), x), declarator, x);
    const fallback = parameter.get("default_value");
    x.visit(fallback);
    // A pack takes anything, so it must not count as a better fit than a parameter with a type.
    if (parameter.type.startsWith("variadic")) x.parameter(UNKNOWN, "variadic");
    else x.parameter(type, fallback ? "optional" : "required");
    declareTyped(
      x,
      declarator.name ?? (parameter.type === "identifier" ? parameter : undefined),
      type,
    );
    markConstLocal(parameter, declarator.name, x);
  }
  if (list?.text.endsWith("...)")) x.parameter(UNKNOWN, "variadic");
  const trailing = head?.find("trailing_return_type");
  if (trailing) x.signature!.result = typeOf(trailing.first, x);
}
