/** C and C++ declarations. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Definition, Extractor, Signature } from "../../extraction/extractor.ts";
import { Flag, Role, Special, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { basesOf, declareTyped, each } from "../common.ts";
import type { Rules } from "../language.ts";
import { type Declarator, declaratorOf, nameOf, typeOf } from "./types.ts";

/** By declaration: the `template <…>` around it. */
const templates = new WeakMap<Node, Node>();

export const definitionRules: Rules = {
  function_definition: (node, x) => {
    const declarator = declaratorOf(node.get("declarator"));
    if (declarator.function && declarator.name && !x.inFunction) {
      return defineFunction(node, declarator, x);
    }
    // A macro that opens a block, or a function that the parser misread.
    x.visit(node.get("type"));
    x.visit(node.get("body"));
  },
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
    for (const { name, isCallback, function: isFunction } of names) {
      if (!name || name === adopted || name.text === type?.get("name")?.text) continue;
      x.define(
        { node, name, kind: "type" },
        () => isCallback || isFunction ? x.expr.function([], value, 0, true) : value,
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
  template_declaration: (node, x) => {
    const inner = node.last!;
    templates.set(inner, node);
    x.locals.block(() => {
      x.declareTypeVariables(templateParameters(node));
      x.visit(inner);
    });
  },
  namespace_definition: (node, x) =>
    x.within(x.scope, () => {
      const name = node.get("name");
      const isInline = node.source.startsWith("inline", node.start);
      if (!name) x.flags |= Flag.Private;
      else if (!isInline) {
        for (const part of name.text.split("::")) x.enterNamespace(part.trim());
      }
      x.visitChildren(node.get("body"));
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
    // In a class it only brings a base's overloads into view, which they are anyway.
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
      for (const capture of node.items("captures")) x.visit(capture);
      readParameters(node.get("declarator"), x);
      x.visitChildren(node.get("body"));
    }),
};

function innermost(name: Node): Node {
  while (name.get("name")) name = name.get("name")!;
  return name;
}

/** What a name is private to: `static` and unnamed namespaces keep it to the translation unit. */
function linkage(node: Node, x: Extractor): Pick<Definition, "flags" | "visibility"> {
  const isStatic = node.findAll("storage_class_specifier").some(({ text }) => text === "static");
  if (x.inType) return { flags: isStatic ? Flag.Static : 0 };
  const isInternal = isStatic || x.flags & Flag.Private;
  return isInternal ? { flags: Flag.Private, visibility: Visibility.Included } : { flags: 0 };
}

/** Runs `read` where a qualified name such as `a::B::name` is declared. */
function atQualifier<T>(name: Node, x: Extractor, read: (name: Node, qualifier?: string) => T): T {
  let owner: Expr | undefined;
  const parts: string[] = [];
  for (; name.type === "qualified_identifier" && name.get("name"); name = name.get("name")!) {
    const scope = name.get("scope");
    owner = scope ? nameOf(scope, x, true, owner) : x.expr.global();
    if (scope) parts.push(innermost(scope).text);
  }
  const plain = /^template_/.test(name.type) ? name.first! : name;
  return owner ? x.extend(x.expr.instance(owner), () => read(plain, parts.join("."))) : read(plain);
}

function defineFunction(node: Node, declarator: Declarator, x: Extractor): void {
  const body = node.get("body");
  const isTestMacro = body && !node.get("type") && !x.inType &&
    /^[A-Z_]+$/.test(declarator.name!.text);
  if (isTestMacro) return defineMacroBody(node, declarator, x);
  // The result type stands before the qualifier, so it is named from outside it.
  const result = typeOf(
    declarator.function!.find("trailing_return_type")?.first ?? node.get("type"),
    x,
  );
  const { flags = 0, visibility } = linkage(node, x);
  atQualifier(declarator.name!, x, (name, qualifier) => {
    const label = name.text.replace(/^operator\s+(?=\W)/, "operator");
    const isConstructor = x.inType && !node.get("type") && /^\w+$/.test(label);
    const isPure = /=\s*(0|default|delete)\s*;$/.test(
      node.source.slice(declarator.function!.end, node.end),
    );
    x.defineFunction({
      node,
      name,
      label,
      qualifier,
      visibility,
      start: templates.get(node)?.start,
      kind: isConstructor ? "constructor" : x.inType ? "method" : "function",
      key: isConstructor ? Special.Constructor : label === "operator()" ? Special.Call : undefined,
      flags: flags | (body || isPure ? 0 : Flag.Declaration) | (label === "main" ? Flag.Entry : 0),
    }, (signature) => readFunction(node, declarator, result, signature, x));
  });
}

function readFunction(
  node: Node,
  declarator: Declarator,
  result: Expr,
  signature: Signature,
  x: Extractor,
): void {
  readTemplate(node, x);
  if (result || node.get("type")?.type !== "placeholder_type_specifier") signature.result = result;
  readParameters(declarator.function, x);
  for (const { first, last } of node.find("field_initializer_list")?.children ?? []) {
    // `name(…)` sets a field, or calls the constructor of a base.
    if (first) x.sites.refer(x.expr.name(innermost(first).text), innermost(first));
    x.visit(last);
  }
  x.visitChildren(node.get("body"));
}

/** `TEST_F(Fixture, Name) { … }` is a method of a class derived from the fixture. */
function defineMacroBody(node: Node, { name, function: call }: Declarator, x: Extractor): void {
  const args = call!.items("parameters").map(({ text }) => text).filter((text) =>
    /^\w+$/.test(text)
  );
  const flags = name!.text.includes("TEST") ? Flag.Test : 0;
  const label = args.at(-1) ?? name!.text;
  const qualifier = args.length > 1 ? args[0] : undefined;
  const define = () =>
    x.defineFunction(
      { node, name: name!, label, qualifier, key: "", kind: "function", flags },
      () => {
        x.visitChildren(node.get("body"));
      },
    );
  if (qualifier && /_[FP]$|^TYPED/.test(name!.text)) {
    x.extend(x.expr.instance(x.expr.name(qualifier)), define);
  } else define();
}

function readParameters(declarator: Node | undefined, x: Extractor): void {
  const list = declarator?.get("parameters");
  for (const parameter of list?.children ?? []) {
    if (parameter.text === "void" || parameter.type === "variadic_parameter") continue;
    const { name, isCallback, function: isFunction } = declaratorOf(parameter.get("declarator"));
    const base = typeOf(parameter.get("type"), x);
    const type = isCallback || isFunction ? x.expr.function([], base, 0, true) : base;
    const fallback = parameter.get("default_value");
    x.visit(fallback);
    x.parameter(
      type,
      parameter.type.startsWith("variadic") ? "variadic" : fallback ? "optional" : "required",
    );
    declareTyped(x, name ?? (parameter.type === "identifier" ? parameter : undefined), type);
  }
  if (list?.text.endsWith("...)")) x.parameter(UNKNOWN, "variadic");
}

function templateParameters(template: Node | undefined): { name: string }[] {
  return (template?.items("parameters") ?? []).map((parameter) => ({
    name:
      (parameter.get("name") ?? parameter.get("declarator") ?? parameter.find("type_identifier"))
        ?.text ?? "",
  }));
}

function readTemplate(node: Node, x: Extractor): void {
  x.typeParameters(templateParameters(templates.get(node)));
}

function declare(node: Node, x: Extractor): void {
  const declarators = node.getAll("declarator").map(declaratorOf);
  const typeNode = node.get("type");
  if (declarators.length === 0) return void x.visit(typeNode);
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
      : base;
    const read = () => {
      const value = initialize(type, typeNode, { ...declarator, initializer }, x);
      return type || value;
    };
    if (!name) continue;
    if (x.inFunction) {
      // Inside a function, `T name(a)` is an object, unless it is plainly a prototype.
      const isPrototype = declarator.function &&
        (x.language.name === "c" || /^extern\b/.test(node.text));
      if (!isPrototype) declareTyped(x, name, read());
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
  if (isNamed && !isIndirect && (misread || initializer?.type === "argument_list")) {
    const args = misread ? misread.items("parameters") : initializer!.children;
    return x.construct(type, typeNode, args);
  }
  return x.visit(initializer, type);
}

/** Defines a struct, class, union or enum, and returns a value of it. */
export function defineRecord(node: Node, x: Extractor, adopted?: { node: Node; name: Node }): Expr {
  const isEnum = node.type === "enum_specifier";
  const isScoped = isEnum && /^enum\s+(class|struct)\b/.test(node.before(node.first));
  const outer = x.scope;
  const readBody = () => {
    if (!isEnum) return x.visitChildren(node.get("body"));
    x.inherit(x.expr.builtin("_int"), node);
    for (const enumerator of node.items("body")) {
      const name = enumerator.get("name");
      if (!name) continue;
      const value = x.expr.instance(x.expr.owner(x.scope));
      const constant = x.define({ node: enumerator, name, kind: "constant" }, () => {
        x.visit(enumerator.get("value"));
        return value;
      });
      if (!isScoped) {
        x.bind(name.text, constant, {
          scope: outer,
          roles: Role.Value,
          visibility: Visibility.Included,
        });
      }
    }
  };
  const named = adopted?.name ?? node.get("name");
  if (!named) return x.anonymousType(readBody);
  const kind = isEnum ? "enum" : node.type === "class_specifier" ? "class" : "struct";
  const { flags, visibility } = linkage(node, x);
  // A specialization must not be taken for its template.
  const special = named.type === "template_type" ? Flag.Inactive : 0;
  return atQualifier(named, x, (name, qualifier) =>
    x.expr.instance(x.defineType(
      {
        node: adopted?.node ?? node,
        name,
        qualifier,
        kind,
        visibility,
        flags: flags! | special,
        start: templates.get(node)?.start,
      },
      () => {
        readTemplate(node, x);
        const bases = node.find("base_class_clause")?.children.filter(({ type }) =>
          /identifier$|_type$/.test(type)
        );
        return basesOf(bases ?? [], (base) => typeOf(base, x));
      },
      readBody,
    )));
}
