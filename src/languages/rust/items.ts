/** Rust items: functions, types, impls, modules and `use`. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Definition, Extractor, Signature } from "../../extraction/extractor.ts";
import { Flag, type Kind, KINDS, Role, Special, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { basesOf, each } from "../common.ts";
import type { Rules } from "../language.ts";
import { traitKey } from "./calls.ts";
import { flagsOf, pathsOf } from "./configuration.ts";
import { typeInMacro } from "./macros.ts";
import { AT_PATH, DECLARED } from "./specifiers.ts";
import { bindPattern } from "./patterns.ts";
import { boundOuterGenerics, genericsOf, lastName, pathOf, typeOf } from "./types.ts";

/** By item: the attributes written before it. */
const attributes = new WeakMap<Node, Node[]>();

/** Reads items or statements, each under its attributes, and returns the value of the last. */
export function readItems(nodes: readonly Node[], x: Extractor, expected = UNKNOWN): Expr {
  let pending: Node[] = [];
  let value = UNKNOWN;
  for (const node of nodes) {
    if (node.type === "attribute_item") pending.push(node);
    else if (node.type === "inner_attribute_item") x.flags |= flagsOf([node]);
    else if (pending.length === 0) {
      value = x.visit(node, node === nodes.at(-1) ? expected : UNKNOWN);
    } else {
      attributes.set(node, pending);
      const flags = flagsOf(pending);
      // A variable from another configuration must not hide the usual one.
      const read = () => x.flagged(flags, () => x.visit(node));
      value = flags & Flag.Inactive && x.inFunction ? x.locals.block(read) : read();
      pending = [];
    }
  }
  return value;
}

export const itemRules: Rules = {
  ...each("function_item function_signature_item", (node, x) => {
    const definition = describe(node, x.inType ? "method" : "function", x);
    if (!definition) return;
    const first = node.items("parameters")[0];
    const takesSelf = first?.type === "self_parameter" || first?.get("pattern")?.type === "self";
    const isEntry = !x.inType && definition.name.text === "main" ||
      attributes.get(node)?.some(({ text }) =>
        /^#\[(\w+::)*(get|post|put|delete|no_mangle)\b/.test(text)
      );
    definition.flags! |= (takesSelf ? Flag.TakesSelf : 0) | (isEntry ? Flag.Entry : 0);
    const trait = x.inType ? impls.get(x)?.get(x.scope)?.get("trait") : undefined;
    definition.also = trait && traitKey(trait, definition.name.text);
    x.defineFunction(definition, (signature) => readFunction(node, x, signature));
  }),
  ...each("struct_item union_item", (node, x) =>
    defineType(node, "struct", x, (body) => {
      fieldsOf(body, x, (field, name, type) => {
        if (field.type !== "field_declaration") {
          x.bind(name, type(), { visibility: Visibility.Member, roles: Role.Value });
        } else x.define(describe(field, "field", x)!, type);
      });
    })),
  enum_item: (node, x) => defineType(node, "enum", x, (body) => readItems(body?.children ?? [], x)),
  enum_variant: (node, x) => {
    const definition = describe(node, "constant", x);
    if (!definition) return;
    x.define({ ...definition, flags: 0 }, () => {
      const types: Expr[] = [];
      // A pattern reads a variant's field as the member `Variant.field` of the enum.
      fieldsOf(node.get("body"), x, (_, name, type) => {
        types.push(type());
        x.bind(`${definition.name.text}.${name}`, types.at(-1)!, { visibility: Visibility.Member });
      });
      return node.get("body") ? x.expr.function(types, x.self) : x.self;
    });
  },
  trait_item: (node, x) =>
    defineType(node, "trait", x, (body) => readItems(body?.children ?? [], x)),
  impl_item: readImpl,
  ...each("type_item associated_type", (node, x) => {
    const definition = describe(node, "type", x);
    if (!definition) return;
    x.define(definition, () => {
      x.typeParameters(genericsOf(node, x));
      return typeOf(node.get("type") ?? node.get("bounds"), x);
    });
  }),
  ...each("const_item static_item", (node, x) => {
    const definition = describe(node, "constant", x);
    if (!definition) return;
    x.define(definition, () => {
      const type = typeOf(node.get("type"), x);
      x.visit(node.get("value"), type);
      return typeInMacro(type, x);
    });
  }),
  mod_item: readModule,
  declaration_list: (node, x) => void readItems(node.children, x),
  use_declaration: (node, x) => readUse(node.get("argument"), undefined, x),
  extern_crate_declaration: (node, x) => {
    const alias = node.get("alias");
    if (alias) x.import(alias.text, x.expr.name(node.get("name")!.text), alias);
  },
  macro_definition: (node, x) => {
    const definition = describe(node, "macro", x);
    if (!definition) return;
    x.define({
      ...definition,
      key: `${definition.name.text}!`,
      visibility: Visibility.Global,
      flags: 0,
    });
    x.regions.push({ kind: "unparsed", start: definition.name.end, end: node.end });
  },
};

function describe(node: Node, kind: Kind, x: Extractor): Definition | undefined {
  const name = node.get("name");
  const isPublic = node.find("visibility_modifier")?.text === "pub" ||
    x.inType && kind === "method" &&
      (x.facts.bases.scope.at(-1) === x.scope || KINDS[x.facts.symbols.kind[x.symbol]] === "trait");
  return name && {
    node,
    name,
    kind,
    start: attributes.get(node)?.[0].start,
    flags: isPublic ? 0 : Flag.Private,
    qualifier: x.inType ? lastName(impls.get(x)?.get(x.scope)?.get("type")) : undefined,
    visibility: x.inType ? Visibility.Member : Visibility.Open,
  };
}

function readFunction(node: Node, x: Extractor, signature: Signature): void {
  x.typeParameters(genericsOf(node, x));
  boundOuterGenerics(node, x);
  for (const parameter of node.items("parameters")) {
    const pattern = parameter.get("pattern");
    if (parameter.type === "self_parameter") x.locals.declare("self", x.self);
    else if (parameter.type !== "attribute_item") {
      const type = typeOf(parameter.get("type") ?? parameter, x);
      if (pattern?.type === "self") x.locals.declare("self", type);
      else {
        x.parameter(type);
        bindPattern(pattern, type, x);
      }
    }
  }
  const result = node.get("return_type");
  signature.result = result ? typeOf(result, x) : NOTHING;
  if (/\basync\b/.test(node.find("function_modifiers")?.text ?? "")) {
    signature.wrap = (output) => x.expr.builtin("Future", output);
  }
  readItems(node.items("body"), x, signature.result);
}

function defineType(node: Node, kind: Kind, x: Extractor, readBody: (body?: Node) => void): void {
  const definition = describe(node, kind, x);
  if (!definition) return;
  x.defineType(definition, () => {
    x.typeParameters(genericsOf(node, x));
    const supertraits = node.items("bounds").filter(({ text }) =>
      !/^(Send|Sync|Sized|Unpin)$/.test(text)
    );
    return basesOf(supertraits, (base) => typeOf(base, x));
  }, () => readBody(node.get("body")));
}

function fieldsOf(
  body: Node | undefined,
  x: Extractor,
  read: (field: Node, name: string, type: () => Expr) => void,
): void {
  body?.getAll("type").forEach((type, i) => read(type, String(i), () => typeOf(type, x)));
  for (const field of body?.findAll("field_declaration") ?? []) {
    const name = field.get("name");
    if (name) read(field, name.text, () => typeOf(field.get("type"), x));
  }
}

/** By file and scope: the `impl` that it is the body of. */
const impls = new WeakMap<Extractor, Map<number, Node>>();

function readImpl(node: Node, x: Extractor): void {
  const [type, trait, items] = [node.get("type"), node.get("trait"), node.items("body")];
  x.locals.block(() => {
    x.declareTypeVariables(genericsOf(node, x));
    x.extend(typeOf(type, x), () => {
      impls.set(x, (impls.get(x) ?? new Map()).set(x.scope, node));
      if (trait && !node.before(trait).endsWith("!")) {
        // The prelude's traits take their associated type as a type argument.
        const associated = trait.type !== "generic_type" &&
          items.find((item) =>
            item.type === "type_item" && /^(Item|Output)$/.test(item.get("name")?.text ?? "")
          );
        const args = associated ? [typeOf(associated.get("type"), x)] : [];
        x.inherit(x.expr.instance(x.expr.apply(pathOf(trait, x), args)), trait);
      }
      readItems(items, x);
    });
  });
}

function readModule(node: Node, x: Extractor): void {
  const definition = describe(node, "namespace", x);
  if (!definition) return;
  const name = definition.name.text;
  const body = node.get("body");
  if (body) {
    const outer = x.expr.owner(x.moduleScope);
    return x.defineModule(definition, () => {
      x.bind("super", outer, { roles: Role.Type });
      readItems(body.children, x);
    });
  }
  const { symbols } = x.facts;
  let path = name;
  for (let outer = x.symbol; outer; outer = symbols.parent[outer]) {
    path = `${x.strings.all[symbols.name[outer]]}/${path}`;
  }
  const explicit = pathsOf(attributes.get(node) ?? []);
  const choices = explicit.map(({ path, flags }) => ({ specifier: AT_PATH + path, flags }));
  if (explicit.every(({ flags }) => flags)) choices.push({ specifier: DECLARED + path, flags: 0 });
  for (const { specifier, flags } of choices) {
    x.import(name, x.expr.module(specifier), definition.name, { roles: Role.Type, flags });
  }
}

function readUse(
  node: Node | undefined,
  prefix: Expr | undefined,
  x: Extractor,
  alias?: string,
): void {
  const resolve = (path: Node | undefined): Expr => {
    if (!path || path.type === "self") return prefix ?? pathOf(path, x);
    if (path.type === "scoped_identifier") {
      return path.get("path") ? x.path(resolve(path.first), path.last) : resolve(path.last);
    }
    return prefix === undefined ? pathOf(path, x) : x.path(prefix, path);
  };
  if (!node) return;
  switch (node.type) {
    case "use_list":
      return node.children.forEach((item) => readUse(item, prefix, x));
    case "scoped_use_list": {
      const path = node.get("path");
      const outer = path ? resolve(path) : prefix;
      for (const item of node.items("list")) {
        const isSelf = item.type === "self" && path;
        readUse(item, outer, x, isSelf ? (path.get("name") ?? path).text : undefined);
      }
      return;
    }
    case "use_as_clause":
      return readUse(node.first, prefix, x, node.last!.text === "_" ? undefined : node.last!.text);
    case "use_wildcard":
      return x.import(Special.Wildcard, resolve(node.first), node.first ?? node);
    default: {
      const target = resolve(node);
      const name = node.get("name") ?? node;
      x.sites.drop(target);
      x.import(alias ?? name.text, target, name);
    }
  }
}
