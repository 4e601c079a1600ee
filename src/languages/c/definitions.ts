/** C and C++ declarations. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Flag, ScopeKind, Special, Visibility } from "../../extraction/facts.ts";
import { Node } from "../../extraction/syntax.ts";
import { declareTyped, each } from "../common.ts";
import type { Rules } from "../language.ts";
import { markConstLocal } from "./constness.ts";
import { defineFunction, defineMacroBody, readHead } from "./functions.ts";
import {
  atQualifier,
  innermost,
  linkage,
  readTemplate,
  templateParameters,
  templates,
} from "./placement.ts";
import { defineRecord } from "./records.ts";
import {
  type Declarator,
  declaratorOf,
  declaredType,
  nameOf,
  typeOf,
  typeThrough,
} from "./types.ts";

/** Reads a file or namespace. A block that stands there is the body of the macro before it. */
export function readDeclarations(nodes: readonly Node[], x: Extractor): void {
  for (let i = 0; i < nodes.length; i++) {
    const [node, body] = [nodes[i], nodes[i + 1]];
    const call = body?.type === "compound_statement" ? node.find("call_expression") : undefined;
    if (call) {
      const whole = new Node(node.type, null, node.start, nodes[++i].end, [], node.source);
      defineMacroBody(whole, call.first!, call.items("arguments"), body, x);
    } else if (node.type === "compound_statement") x.function(() => x.visitChildren(node));
    else x.visit(node);
  }
}

export const definitionRules: Rules = {
  function_definition: (node, x) => {
    const [type, head, body] = [node.get("type"), node.get("declarator"), node.get("body")];
    const declarator = declaratorOf(head);
    if (!x.inFunction && declarator.function && declarator.name) {
      return defineFunction(node, declarator, x);
    }
    if (!x.inFunction && type && body && head?.type === "parenthesized_declarator") {
      return defineMacroBody(node, type, head.children, body, x);
    }
    // A macro that opens a block, or a function that the parser misread.
    x.visit(type);
    if (x.inFunction) x.visit(body);
    else x.function(() => x.visitChildren(body));
  },
  declaration_list: (node, x) => readDeclarations(node.children, x),
  ...each("declaration field_declaration", declare),
  ...each(
    "struct_specifier class_specifier union_specifier enum_specifier",
    (node, x) => void (node.get("body") && defineRecord(node, x)),
  ),
  type_definition: (node, x) => {
    const type = node.get("type");
    const names = node.getAll("declarator").map(declaratorOf);
    const plain = names.find(({ isIndirect, function: isFunction }) => !isIndirect && !isFunction)
      ?.name;
    // `typedef struct { … } name` defines one type, which has that name.
    const adopted = type?.get("body") && !type.get("name") ? plain : undefined;
    const value = adopted ? defineRecord(type!, x, { node, name: adopted }) : typeOf(type, x);
    for (const declarator of names) {
      const { name } = declarator;
      if (!name || name === adopted || name.text === type?.get("name")?.text) continue;
      x.define(
        { node, name, kind: "type" },
        () => declaredType(value, declarator, x),
      );
    }
  },
  alias_declaration: (node, x) => {
    const name = node.get("name");
    if (!name) return;
    x.define({ node, name, kind: "type" }, () => {
      readTemplate(node, x);
      return typeOf(node.get("type"), x);
    });
  },
  concept_definition: (node, x) =>
    void x.define({ node, name: node.first!, kind: "type" }, () => void x.visit(node.last)),
  template_declaration: (node, x) => {
    const inner = node.last!;
    templates.set(inner, node);
    x.locals.block(() => {
      x.declareTypeVariables(templateParameters(node));
      for (const parameter of node.items("parameters")) x.visit(parameter.get("default_value"));
      x.visit(inner);
    });
  },
  namespace_definition: (node, x) =>
    x.within(x.scope, () => {
      const name = node.get("name");
      const [, opener, argument] = /^(\w*)(?:\(([\w:]+)\))?/.exec(node.text)!;
      const spelled = name?.text ?? argument;
      if (opener === "inline") x.flags |= name ? 0 : Flag.Private;
      else if (spelled) { for (const part of spelled.split("::")) x.enterNamespace(part.trim()); }
      else if (opener === "namespace") x.flags |= Flag.Private;
      else enterMacroNamespace(opener, x);
      x.visit(node.get("body"));
    }),
  namespace_alias_definition: (node, x) => {
    if (node.children.length < 2) return;
    x.import(node.first!.text, nameOf(node.last!, x, true), node.first!, {
      visibility: Visibility.Included,
    });
  },
  using_declaration: (node, x) => {
    const path = node.last;
    if (!path) return;
    const isNamespace = /\b(namespace|enum)\b/.test(node.before(path));
    const name = innermost(path);
    const target = nameOf(path, x, isNamespace);
    x.sites.drop(target);
    // In a class it only brings a base's members into view, which they are anyway.
    if (x.inType) return;
    x.import(isNamespace ? Special.Wildcard : name.text, target, name, {
      visibility: Visibility.Included,
    });
  },
  friend_declaration: (node, x) => {
    const inner = node.find("function_definition");
    if (inner?.get("body")) x.within(x.facts.scopes.parent[x.scope], () => x.visit(inner));
  },
  lambda_expression: (node, x) =>
    x.function(() => {
      for (const capture of node.items("captures")) {
        declareTyped(x, capture.get("left"), x.visit(capture.get("right") ?? capture));
      }
      readHead(node.get("declarator"), x);
      x.visitChildren(node.get("body"));
    }),
};

/** Enters the namespace that a macro opens, or stays in this one if no file says which that is. */
function enterMacroNamespace(macro: string, x: Extractor): void {
  // `X_BEGIN_DETAIL_NAMESPACE` inside a namespace opens a part of that one.
  const part = /_(?:BEGIN|NAMESPACE)_([A-Z]+)_(?:NAMESPACE|BEGIN)$/.exec(macro)?.[1];
  if (part && part !== "INLINE" && x.scope) return x.enterNamespace(part.toLowerCase());
  const { expr } = x;
  const namespace = expr.otherwise(expr.instance(expr.name(macro)), expr.owner(x.scope));
  x.enter(x.newScope(ScopeKind.Extension, namespace));
  x.typeScope = 0;
  x.self = UNKNOWN;
}

/** Declares a local variable, or each name of `auto [a, b]`. */
export function declareLocal(name: Node | undefined, value: Expr, x: Extractor): void {
  if (name?.type !== "structured_binding_declarator") return declareTyped(x, name, value);
  name.children.forEach((part, i) => {
    const member = name.children.length === 2 ? ["first", "second"][i] : String(i);
    declareTyped(x, part, value && x.expr.member(value, member));
  });
}

function declare(node: Node, x: Extractor): void {
  const declarators = node.getAll("declarator").map(declaratorOf);
  const typeNode = node.get("type");
  if (declarators.length === 0) {
    // The members of an unnamed struct or union belong to the type around it.
    const isUnnamed = x.inType && !typeNode?.get("name") && typeNode?.type !== "enum_specifier";
    return isUnnamed ? x.visitChildren(typeNode?.get("body")) : void x.visit(typeNode);
  }
  if (!x.inFunction && declarators[0].function && declarators[0].name) {
    return declarators.forEach((one) => one.function && one.name && defineFunction(node, one, x));
  }
  const base = typeOf(typeNode, x);
  for (const declarator of declarators) {
    const { name, isCallback, initializer = node.get("value") ?? node.get("default_value") } =
      declarator;
    // Indexing an array of containers gives a container, not what that holds.
    const isNested = declarator.isArray && typeNode?.text.endsWith(">");
    const type = isCallback
      ? x.expr.function([], base, 0, true)
      : isNested
      ? x.expr.builtin("array", base)
      : typeThrough(declarator.isPointer, base, x);
    const read = () => {
      x.visitAll(declarator.sizes);
      const value = initialize(type, typeNode, { ...declarator, initializer }, x);
      return type || value;
    };
    if (!name) continue;
    if (x.inFunction) {
      // Inside a function, `T name(a)` is an object, unless it is plainly a prototype.
      const isPrototype = declarator.function &&
        (x.reader.grammar === "c" || /^extern\b/.test(node.text));
      if (!isPrototype) declareLocal(name, read(), x);
      markConstLocal(node, name, x);
      continue;
    }
    const isExtern = node.findAll("storage_class_specifier").some(({ text }) => text === "extern");
    const { flags = 0, visibility } = linkage(node, x);
    const kind = x.inType ? "field" : "variable";
    atQualifier(
      name,
      x,
      (name, qualifier) =>
        x.define({
          node,
          name,
          qualifier,
          kind,
          visibility,
          flags: flags | (isExtern ? Flag.Declaration : 0),
        }, read),
    );
  }
}

/** Reads a variable's initializer. Arguments in parentheses call the type's constructor. */
function initialize(
  type: Expr,
  typeNode: Node | undefined,
  declarator: Declarator,
  x: Extractor,
): Expr {
  const { initializer, isIndirect, function: misread } = declarator;
  const isNamed = typeNode !== undefined && /identifier$|^template_type$/.test(typeNode.type);
  const isBraced = x.reader.grammar === "cpp" && initializer?.type === "initializer_list" &&
    !initializer.find("initializer_pair");
  if (isNamed && !isIndirect && (misread || isBraced || initializer?.type === "argument_list")) {
    const args = misread ? misread.items("parameters") : initializer!.children;
    return x.construct(type, typeNode, args);
  }
  return x.visit(initializer, type);
}
