/** Functions, classes and variables. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Definition, Extractor, Signature } from "../../extraction/extractor.ts";
import { Flag, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { basesOf, each } from "../common.ts";
import type { Rules } from "../language.ts";
import { isImport } from "./imports.ts";
import { readMembers } from "./members.ts";
import { awaited, elementOf, readTypeParameters, typeOf } from "./types.ts";

export const definitionRules: Rules = {
  ...each(
    `function_declaration generator_function_declaration function_signature class_declaration
     abstract_class_declaration lexical_declaration variable_declaration interface_declaration
     type_alias_declaration enum_declaration internal_module module ambient_declaration`,
    (node, x) => declare(node, x, Visibility.Scope, node),
  ),
  ...each(
    "arrow_function function_expression generator_function",
    (node, x, expected) => x.function((signature) => readFunction(node, x, signature, expected)),
  ),
  class: (node, x) =>
    x.expr.typeOf(x.anonymousType(() => {
      for (const [base, name] of readHeritage(node, x)) x.inherit(base, name);
      readMembers(node.get("body"), x);
    })),
};

export function isFunction(node: Node | undefined): boolean {
  return node?.type === "arrow_function" || node?.type === "function_expression" ||
    node?.type === "generator_function";
}

export function parametersOf(node: Node): readonly Node[] {
  const only = node.get("parameter");
  return only ? [only] : node.items("parameters");
}

/** Reads a declaration. `statement` is the `export` around it, or itself. */
export function declare(node: Node, x: Extractor, visibility: number, statement: Node): Expr {
  const flags = visibility === Visibility.Scope && node === statement ? Flag.Private : 0;
  const common = { node, start: statement.start, visibility, flags };
  if (node.type === "ambient_declaration") return declareAmbient(node, x, visibility);
  if (node.type === "lexical_declaration" || node.type === "variable_declaration") {
    for (const declarator of node.children) {
      const kind = node.source.startsWith("const", node.start) ? "constant" : "variable";
      const start = declarator === node.first ? statement.start : declarator.start;
      declareVariable(declarator, x, { ...common, node: declarator, start, kind });
    }
    return UNKNOWN;
  }
  const name = node.get("name");
  if (!name) return UNKNOWN;
  const body = node.get("body");
  switch (node.type) {
    case "class_declaration":
    case "abstract_class_declaration":
      return defineClass({ ...common, name, kind: "class", flags: flags | Flag.Partial }, node, x);
    case "interface_declaration":
      return x.defineType(
        { ...common, name, kind: "interface", flags: flags | Flag.Partial },
        () => {
          readTypeParameters(node, x);
          return basesOf(
            node.find("extends_type_clause")?.children ?? [],
            (base) => typeOf(base, x),
          );
        },
        () => readMembers(body, x),
      );
    case "type_alias_declaration": {
      const value = node.get("value");
      const alias: Definition = { ...common, name, kind: "type" };
      if (value?.type === "object_type") {
        return x.defineType(alias, () => readTypeParameters(node, x), () => readMembers(value, x));
      }
      return x.define(alias, () => {
        readTypeParameters(node, x);
        return typeOf(value, x);
      });
    }
    case "enum_declaration":
      return x.defineType({ ...common, name, kind: "enum" }, () => {}, () => {
        for (const member of body?.children ?? []) {
          const name = member.get("name") ?? member;
          x.define({ node: member, name, kind: "constant" }, () => x.visit(member.get("value")));
        }
      });
    case "internal_module":
    case "module":
      x.defineModule({ ...common, name, kind: "namespace" }, () => x.visitChildren(body));
      return UNKNOWN;
    default:
      if (!body) common.flags |= Flag.Declaration;
      return defineFunction({ ...common, name, kind: "function" }, node, x);
  }
}

/** What a file declares without exporting it exists everywhere. */
function declareAmbient(node: Node, x: Extractor, visibility: number): Expr {
  const isGlobalBlock = node.first?.type === "statement_block";
  const isScript = visibility === Visibility.Scope && !/^(import|export)\b/m.test(node.source);
  for (const inner of isGlobalBlock ? node.first!.children : node.children) {
    declare(inner, x, isGlobalBlock || isScript ? Visibility.Global : visibility, inner);
  }
  return UNKNOWN;
}

type Common = Omit<Definition, "name">;

function declareVariable(declarator: Node, x: Extractor, common: Common): void {
  const pattern = declarator.get("name");
  const value = declarator.get("value");
  const annotation = declarator.get("type");
  if (!pattern) return;
  if (isImport(value)) {
    return bindPattern(pattern, x.visit(value), x, (name, part) => {
      x.bind(name.text, part, { visibility: common.visibility });
      if (x.inFunction) x.locals.declare(name.text, part, { alias: true });
    });
  }
  const isLocal = x.inFunction || x.locals.inBlock && x.symbol === 0;
  const isDefinition = isFunction(unwrap(value)) || value?.type === "class";
  if (pattern.type === "identifier" && (!isLocal || isDefinition)) {
    return void defineValue({ ...common, name: pattern }, value, x, annotation);
  }
  const declared = typeOf(annotation, x);
  const initial = x.visit(value, declared);
  bindPattern(pattern, annotation ? declared : value ? initial : NOTHING, x, (name, part) => {
    if (isLocal) x.hoist(name.text, part, annotation !== undefined);
    else x.define({ ...common, name }, () => part);
  });
}

/** Defines a name with a value. A function or class makes it a symbol of that kind. */
export function defineValue(
  definition: Definition,
  value: Node | undefined,
  x: Extractor,
  annotation?: Node,
): Expr {
  const inner = unwrap(value);
  if (inner && isFunction(inner)) {
    const kind = definition.kind === "field" ? "method" : "function";
    return defineFunction({ ...definition, kind }, inner, x, annotation);
  }
  if (value?.type === "class") return defineClass({ ...definition, kind: "class" }, value, x);
  return x.define(definition, () => {
    const declared = typeOf(annotation, x);
    const initial = x.visit(value, declared);
    return annotation ? declared : initial;
  });
}

function unwrap(node: Node | undefined): Node | undefined {
  while (node && /^(parenthesized|as|satisfies)_expression$/.test(node.type)) node = node.first;
  return node;
}

export function defineFunction(
  definition: Definition,
  node: Node,
  x: Extractor,
  annotation?: Node,
): Expr {
  const name = definition.name.text;
  if (definition.kind === "function" && isConstructorFunction(name, node, x)) {
    return x.defineType({ ...definition, kind: "class" }, () => {}, () => {
      x.function((signature) => readFunction(node, x, signature, UNKNOWN, true));
    });
  }
  const isMember = definition.kind !== "function";
  const isEntry = !isMember && (name === "main" || /^(GET|POST|PUT|PATCH|DELETE)$/.test(name));
  const flags = (definition.flags ?? 0) | (isEntry ? Flag.Entry : 0);
  return x.defineFunction({ ...definition, flags }, (signature) => {
    readFunction(node, x, signature, typeOf(annotation, x), isMember);
  });
}

/** By file: the names that it uses as `Name.prototype`. */
const prototypeOwners = new WeakMap<Extractor, Set<string>>();

function isConstructorFunction(name: string, node: Node, x: Extractor): boolean {
  if (node.type === "arrow_function" || !/^[A-Z]/.test(name)) return false;
  if (!prototypeOwners.has(x)) {
    prototypeOwners.set(x, new Set(node.source.match(/(?<![\w$])[A-Z][\w$]*(?=\.prototype\b)/g)));
  }
  return prototypeOwners.get(x)!.has(name) ||
    node.items("body").some(({ source, start }) => source.startsWith("this.", start));
}

export function readFunction(
  node: Node,
  x: Extractor,
  signature: Signature,
  expected: Expr,
  isMember = false,
): void {
  if (node.type !== "arrow_function" && !isMember) x.self = UNKNOWN;
  readTypeParameters(node, x);
  for (const parameter of parametersOf(node)) readParameter(parameter, x, signature, expected);
  const annotation = node.get("return_type") ?? node.get("type");
  const body = node.get("body");
  if (annotation) signature.result = typeOf(annotation, x);
  else if (!body) signature.result = UNKNOWN;
  else if (/\basync\b/.test(node.before(node.get("name") ?? node.first))) {
    signature.wrap = (result) => x.expr.builtin("Promise", awaited(result, x));
  }
  if (body?.type === "statement_block") x.visitChildren(body);
  else if (body) x.returns(x.visit(body, signature.result));
}

function readParameter(parameter: Node, x: Extractor, signature: Signature, expected: Expr): void {
  const pattern = parameter.get("pattern") ?? parameter;
  const annotation = parameter.get("type");
  x.visitAll(parameter.findAll("decorator"));
  const declared = typeOf(annotation, x);
  if (pattern.type === "this") return void (x.self = declared);
  const fallback = parameter.type === "assignment_pattern" ? undefined : parameter.get("value");
  const initial = x.visit(fallback, declared);
  const isRest = pattern.type === "rest_pattern";
  const type = annotation ? declared : x.expr.otherwise(
    x.expr.parameter(expected, signature.parameters.length),
    isRest ? UNKNOWN : initial,
  );
  const isOptional = fallback || /^(optional_parameter|assignment_pattern)$/.test(parameter.type);
  x.parameter(
    isRest ? elementOf(declared, x) : declared,
    isRest ? "variadic" : isOptional ? "optional" : "required",
  );
  bindPattern(isRest ? pattern.first : pattern, type, x, (name, part) => {
    x.locals.declare(name.text, part, { typed: annotation !== undefined });
  });
  if (x.typeScope && /\b(public|private|protected|readonly)\b/.test(parameter.before(pattern))) {
    const field = { scope: x.typeScope, visibility: Visibility.Member };
    x.define({ node: parameter, name: pattern, kind: "field", ...field }, () => type);
  }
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
    case "object_assignment_pattern":
      x.visit(pattern.last);
      return bindPattern(pattern.first, value, x, bind);
    case "rest_pattern":
      return bindPattern(pattern.first, value, x, bind);
    case "object_pattern":
      return pattern.children.forEach((part) => bindPattern(part, value, x, bind));
    case "array_pattern":
      return pattern.children.forEach((part, i) => {
        // Holes have no node, so they are counted from the commas before the first name.
        const position = i + pattern.before(pattern.first).split(",").length - 1;
        const item = x.expr.otherwise(x.expr.item(value, position), elementOf(value, x));
        bindPattern(part, part.type === "rest_pattern" ? value : item, x, bind);
      });
    default:
      x.visit(pattern);
  }
}

function defineClass(definition: Definition, node: Node, x: Extractor): Expr {
  return x.defineType(definition, () => {
    x.visitAll(node.findAll("decorator"));
    readTypeParameters(node, x);
    return readHeritage(node, x);
  }, () => readMembers(node.get("body"), x));
}

function readHeritage(node: Node, x: Extractor): [Expr, Node][] {
  return (node.find("class_heritage")?.children ?? []).flatMap((clause) => {
    if (clause.type === "implements_clause") {
      return basesOf(clause.children, (base) => typeOf(base, x));
    }
    const value = clause.type === "extends_clause" ? clause.first : clause;
    const args = clause.items("type_arguments").map((arg) => typeOf(arg, x));
    return value ? basesOf([value], () => x.expr.instance(x.expr.apply(x.visit(value), args))) : [];
  });
}
