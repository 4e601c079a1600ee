/** Python functions and classes. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Definition, Extractor, Signature } from "../../extraction/extractor.ts";
import { Flag, Special, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { CONFTEST } from "./specifiers.ts";
import { elementOf, lastName, typeOf } from "./types.ts";

const ENTRY_DECORATOR = /\.(route|get|post|put|patch|delete|websocket|command|group|task)$/;
const ENUM_BASE = /^(\w+\.)?(\w*Enum|(Int)?Flag|(Text|Integer)Choices)$/;
const CLASS_METHOD = /^__(new|init_subclass|class_getitem)__$/;
const SPECIAL_NAMES = new Map([
  ["__init__", Special.Constructor],
  ["__new__", Special.Constructor],
  ["__call__", Special.Call],
]);
/** The prefix of the name under which a pytest fixture's value is bound. */
const FIXTURE = "fixture:";

export function docstring(body: Node | undefined): string | undefined {
  const first = body?.first?.type === "expression_statement" ? body.first.first : body?.first;
  return first?.type === "string" ? first.find("string_content")?.text : undefined;
}

function describe(node: Node, outer: Node, kind: Definition["kind"]): Definition | undefined {
  const name = node.get("name");
  if (!name) return undefined;
  const isPrivate = name.text.startsWith("_") && !name.text.endsWith("__");
  const doc = docstring(node.get("body"));
  return { node, name, kind, start: outer.start, doc, flags: isPrivate ? Flag.Private : 0 };
}

/** `outer` is the node with the decorators, or the function itself. */
export function defineFunction(node: Node, outer: Node, x: Extractor): void {
  const decorators = outer.findAll("decorator");
  const applied = decorators.map((decorator) => decorator.text.slice(1).split("(", 1)[0].trim());
  const has = (pattern: RegExp) => applied.some((name) => pattern.test(name));
  const isMethod = x.inType;
  const isProperty = isMethod && has(/property$|\.(setter|getter|deleter)$/i);
  const definition = describe(
    node,
    outer,
    isProperty ? "property" : isMethod ? "method" : "function",
  );
  if (!definition) return x.visitChildren(node);
  const name = definition.name.text;
  if (isMethod) definition.also = SPECIAL_NAMES.get(name);
  if (isMethod && name === "__init__") definition.kind = "constructor";
  const takesClass = has(/^classmethod$|^classproperty$/) || CLASS_METHOD.test(name);
  const receiver = !isMethod || has(/^staticmethod$/) && name !== "__new__"
    ? undefined
    : takesClass
    ? x.expr.typeOf(x.self)
    : x.self;
  definition.flags! |= (has(/\boverload$/) ? Flag.Declaration : 0) |
    (receiver && !takesClass ? Flag.TakesSelf : 0) |
    (has(ENTRY_DECORATOR) || !isMethod && name === "main" ? Flag.Entry : 0);
  const isFixture = has(/\bfixture$/);

  const declared = x.define(definition, () => {
    applyDecorators(decorators, x);
    readTypeParameters(node, x);
    const type = x.function((signature) => {
      const takesFixtures = isFixture || name.startsWith("test");
      const untyped = (parameter: string) => takesFixtures ? fixture(parameter, name, x) : UNKNOWN;
      readParameters(node.items("parameters"), x, receiver, untyped);
      const result = node.get("return_type");
      if (result) signature.result = receiver && returnsOwnType(node) ? x.self : typeOf(result, x);
      x.visitChildren(node.get("body"));
      finishGenerator(signature, x, has(/contextmanager$/), isFixture);
    });
    return isProperty ? x.expr.call(type) : type;
  });
  if (isFixture) x.bind(FIXTURE + name, x.expr.call(declared), { visibility: Visibility.Open });
}

/** `def copy(self: T) -> T` is the older way to write `-> Self`. */
function returnsOwnType(method: Node): boolean {
  const receiver = method.items("parameters")[0]?.get("type")?.text;
  return receiver?.replace(/^(\w+\.)?[Tt]ype\[(.*)\]$/, "$2") === method.get("return_type")!.text;
}

/** By function: what its `yield`s give. */
const yields = new WeakMap<Signature, Expr[]>();

export function recordYield(value: Expr, { signature }: Extractor): void {
  if (signature && !yields.get(signature)?.push(value)) yields.set(signature, [value]);
}

function finishGenerator(
  signature: Signature,
  x: Extractor,
  isContextManager: boolean,
  isFixture: boolean,
): void {
  const yielded = yields.get(signature);
  if (!yielded) return;
  const item = signature.result ? elementOf(signature.result, x) : x.expr.anyOf(yielded);
  signature.result = isFixture
    ? item
    : x.expr.builtin(isContextManager ? "ContextManager" : "Iterator", item);
}

/** The value that pytest passes for a parameter: from this module, or a `conftest.py` above it. */
function fixture(parameter: string, user: string, x: Extractor): Expr {
  const key = FIXTURE + parameter;
  const shared = [0, 1, 2].map((n) => x.expr.member(x.expr.module(CONFTEST + n), key));
  const own = parameter === user
    ? []
    : [x.typeScope && x.expr.member(x.self, key), x.expr.name(key)];
  return [...own, ...shared].reduceRight((rest, one) => x.expr.otherwise(one, rest), UNKNOWN);
}

export function readParameters(
  parameters: readonly Node[],
  x: Extractor,
  receiver: Expr | undefined,
  untyped: (name: string, position: number) => Expr,
): void {
  parameters.forEach((parameter, position) => {
    if (parameter.type.endsWith("_separator")) return;
    const pattern = parameter.type.endsWith("_parameter") ? parameter.first : parameter;
    const isSplat = pattern?.type.endsWith("splat_pattern");
    const name = (isSplat ? pattern!.first : pattern)?.text;
    if (!name) return;
    const annotation = parameter.get("type");
    const fallback = parameter.get("value");
    const initial = x.visit(fallback);
    if (position === 0 && receiver && !isSplat) {
      return x.locals.declare(name, receiver, { typed: true });
    }
    const given = annotation ? typeOf(annotation, x) : untyped(name, position);
    const type = !annotation && fallback?.type === "call" ? x.expr.either(given, initial) : given;
    // An overload that takes only `None` does not take anything else.
    const accepted = annotation?.text === "None" ? x.expr.builtin("NoneType") : type;
    x.parameter(
      annotation ? accepted : UNKNOWN,
      isSplat ? "variadic" : fallback ? "optional" : "required",
    );
    const packed = pattern!.type === "list_splat_pattern"
      ? x.expr.builtin("tuple", type)
      : x.expr.builtin("dict", x.expr.builtin("str"), type);
    x.locals.declare(name, isSplat ? packed : type);
  });
}

export function defineClass(node: Node, outer: Node, x: Extractor): void {
  const definition = describe(node, outer, "class");
  if (!definition) return x.visitChildren(node);
  x.defineType(definition, () => {
    applyDecorators(outer.findAll("decorator"), x);
    const all = node.items("superclasses");
    readTypeParameters(node, x, all);
    return all.flatMap((base): [Expr, Node][] => {
      const isMarker = /^(\w+\.)?(Generic|Protocol|ABC|object)\b/.test(base.text);
      if (base.type !== "keyword_argument" && !isMarker) return [[typeOf(base, x), base]];
      x.visit(base);
      return [];
    });
  }, () => {
    if (node.items("superclasses").some((base) => ENUM_BASE.test(base.text))) {
      enums.set(x, (enums.get(x) ?? new Set()).add(x.scope));
    }
    x.visitChildren(node.get("body"));
  });
}

/** By file: the bodies of its enums. */
const enums = new WeakMap<Extractor, Set<number>>();

export function isEnum(x: Extractor): boolean {
  return enums.get(x)?.has(x.scope) ?? false;
}

/** From `[T, U]` after the name, or from bases such as `Generic[T, U]`. */
function readTypeParameters(node: Node, x: Extractor, bases: readonly Node[] = []): void {
  if (node.get("type_parameters")) return declareTypeParameters(node.items("type_parameters"), x);
  const subscripts = bases.filter((base) => base.type === "subscript");
  const generic = subscripts.find((base) => /^(Generic|Protocol)$/.test(lastName(base.first!)));
  const names = (generic ? [generic] : subscripts).flatMap((base) => base.children.slice(1))
    .map((arg) => arg.text).filter((name) => generic || /^_?([A-Z]\d?|\w*T)(_co\w*)?$/.test(name));
  x.typeParameters([...new Set(names)].map((name) => ({ name, bound: () => x.expr.name(name) })));
}

export function declareTypeParameters(parameters: readonly Node[], x: Extractor): void {
  x.typeParameters(parameters.map(({ first }) => {
    const isBounded = first?.type === "constrained_type";
    const bound = isBounded ? () => typeOf(first.last, x) : undefined;
    return { name: (isBounded ? first.first : first)?.text ?? "", bound };
  }));
}

/** A decorator is called with the definition, whether or not it has parentheses. */
function applyDecorators(decorators: readonly Node[], x: Extractor): void {
  for (const { first } of decorators) {
    const value = x.visit(first);
    if (first && first.type !== "call") x.call(value, first, []);
  }
}
