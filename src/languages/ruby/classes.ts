/** Ruby classes and modules, however they are made, and the modules that they mix in. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Flag, Role, Special } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { each } from "../common.ts";
import type { Rules } from "../language.ts";
import { type Body, classSide, contextOf, instanceSide, withContext } from "./context.ts";
import { defineAttributes } from "./methods.ts";
import { CORE_CLASSES } from "./prelude.ts";
import { type Call, callAt, isConstant, isName } from "./syntax.ts";

const CLASS_FACTORY = /^(::)?((Class|Module|Struct)\.new|Data\.define)$/;
const MAILER_BASE = /^(::)?(ActionMailer::Base|ApplicationMailer)$/;
const RECORD_BASE = /^(::)?ActiveRecord::Base$/;

export const classRules: Rules = {
  ...each("class module", (node, x) => {
    const path = node.get("name");
    if (!path) return;
    const superclass = node.get("superclass")?.first;
    const factory = classFactory(superclass);
    const isModule = node.type === "module";
    const bases = factory ? basesFrom(factory, x) : superclass ? [baseAt(superclass, x)] : [];
    defineClass(node, path, isModule, x, () =>
      readBody(x, { isOpen: isModule }, bases, () => {
        if (factory) defineFields(factory, x);
        withContext(
          x,
          x.self,
          { constantScope: x.scope },
          () => x.locals.block(() => x.visitChildren(node.get("body")), true),
        );
      }));
  }),
  singleton_class: (node, x) =>
    onSingleton(node.first, x, () => {
      x.locals.block(() => x.visitChildren(node.get("body")), true);
    }),
};

/** Reads definitions for one object alone. Only a class's or module's can be found again. */
export function onSingleton(object: Node | undefined, x: Extractor, read: () => void): void {
  const asClass = () => x.flagged(Flag.Static, () => withContext(x, classSide(x), {}, read));
  if (object?.type === "self" && x.typeScope) return x.within(x.typeScope, asClass);
  const value = x.visit(object);
  if (isConstant(object)) return reopen(value, x, asClass);
  x.anonymousType(() => readBody(x, { isOpen: true }, [], read));
}

/** Reads more of the body of a class that is defined elsewhere. */
export function reopen(type: Expr, x: Extractor, read: () => void): void {
  x.extend(type, () => readBody(x, { isOpen: true }, [], read));
}

/** Runs `define` in the class or module that a constant such as `A::B` belongs to. */
export function inOwnerOf(
  path: Node,
  x: Extractor,
  define: (name: Node, qualifier: string | undefined) => void,
): void {
  const owner = path.get("scope");
  const name = path.get("name") ?? path;
  const qualifier = owner?.text.replace(/^::/, "").replaceAll("::", ".");
  x.within(contextOf(x).constantScope, () => {
    if (path.type !== "scope_resolution") define(name, undefined);
    else x.extend(owner ? x.visit(owner) : x.expr.global(), () => define(name, qualifier));
  });
}

function defineClass(
  node: Node,
  path: Node,
  isModule: boolean,
  x: Extractor,
  read: () => void,
): void {
  const isTopLevel = contextOf(x).constantScope === 0 || path.text.startsWith("::");
  const core = isTopLevel ? CORE_CLASSES.get(path.text.replace(/^::/, "")) : undefined;
  const kind = isModule ? "trait" : "class";
  inOwnerOf(path, x, (name, qualifier) => {
    x.defineType({ node, name, kind, qualifier, flags: Flag.Partial }, () => {}, () => {
      if (!core) return read();
      // Literals have the prelude's type, so that is where a reopened core class's methods go.
      x.inherit(x.expr.builtin(core), name);
      x.extend(x.expr.builtin(core), read);
    });
  });
}

/** Reads the inside of the current type. */
export function readBody(
  x: Extractor,
  traits: Partial<Body>,
  bases: readonly (readonly [Expr, Node])[],
  read: () => void,
): void {
  const body: Body = {
    isOpen: false,
    isExampleGroup: false,
    definesFunctions: false,
    mixins: [],
    extensions: [],
    ...traits,
  };
  x.flags &= ~(Flag.Static | Flag.Private);
  if (bases.some(([, node]) => RECORD_BASE.test(node.text))) {
    body.extensions.push(x.expr.builtin("RecordQueries"));
  }
  // Rails passes a call on a mailer class to an instance.
  if (bases.some(([, node]) => MAILER_BASE.test(node.text))) {
    body.extensions.push(x.expr.owner(x.scope));
  }
  withContext(x, classSide(x), { body, method: undefined, eitherSide: false }, read);
  // A method is looked for in the module mixed in last, and in the superclass after them all.
  for (const [base, node] of [...body.mixins.toReversed(), ...bases]) x.inherit(base, node);
  for (const mixin of body.extensions.toReversed()) {
    x.bind(Special.Wildcard, mixin, { flags: Flag.Static });
  }
}

/** Reads the statements of a block as part of the current body. */
export function readStatements(block: Node | undefined, x: Extractor): void {
  x.locals.block(() => {
    for (const name of block?.items("parameters") ?? []) {
      x.locals.declare((name.get("name") ?? name).text, UNKNOWN);
    }
    x.visitChildren(block?.get("body"));
  });
}

function baseAt(node: Node, x: Extractor): [Expr, Node] {
  const base = x.expr.instance(x.visit(node));
  x.sites.drop(base);
  return [base, node];
}

/** The call, if it makes a class or module, as `Struct.new(:a)` does. */
export function classFactory(node: Node | undefined): Call | undefined {
  const call = callAt(node);
  const isFactory = isConstant(call?.receiver) &&
    CLASS_FACTORY.test(`${call.receiver.text}.${call.name}`);
  return isFactory ? call : undefined;
}

/** `Name = Class.new(Base) do ... end`, and its like. */
export function defineMadeClass(node: Node, path: Node, factory: Call, x: Extractor): void {
  const bases = basesFrom(factory, x);
  defineClass(node, path, makesModule(factory), x, () => readMadeClass(factory, bases, x));
}

export function anonymousClass(factory: Call, x: Extractor): Expr {
  const bases = basesFrom(factory, x);
  return x.expr.typeOf(x.anonymousType(() => readMadeClass(factory, bases, x)));
}

function readMadeClass(factory: Call, bases: [Expr, Node][], x: Extractor): void {
  readBody(x, { isOpen: makesModule(factory) }, bases, () => {
    defineFields(factory, x);
    readStatements(factory.block, x);
  });
}

function makesModule({ receiver }: Call): boolean {
  return receiver!.text.endsWith("Module");
}

function basesFrom(factory: Call, x: Extractor): [Expr, Node][] {
  const { receiver, args } = factory;
  if (receiver!.text.endsWith("Class")) return args.slice(0, 1).map((base) => baseAt(base, x));
  x.visitAll(args);
  return makesModule(factory) ? [] : [[x.expr.builtin("Struct"), receiver!]];
}

function defineFields({ node, receiver, args }: Call, x: Extractor): void {
  const access = receiver!.text.endsWith("Struct") ? "accessor" : "reader";
  const names = args.filter((arg) => isName(arg) && arg.type !== "string");
  defineAttributes(node.get("arguments") ?? node, names, access, x);
}

/** `include`, `prepend` or `extend`. At the top level, a module is mixed into everything. */
export function mixIn({ name, args }: Call, x: Extractor): void {
  const { body } = contextOf(x);
  for (const arg of args.toReversed()) {
    if (!body) x.bind(Special.Wildcard, x.expr.instance(x.visit(arg)));
    else if (name === "extend" || x.flags & Flag.Static) {
      body.extensions.push(arg.type === "self" ? x.expr.owner(x.typeScope) : x.visit(arg));
    } else {
      const [mixin] = baseAt(arg, x);
      body.mixins.push([mixin, arg]);
      if (name === "prepend") x.bind(Special.Wildcard, mixin, { flags: Flag.Prepended });
    }
    if (arg.text === "ActiveSupport::Concern") {
      body?.extensions.push(x.expr.otherwise(x.expr.member(classSide(x), "ClassMethods"), UNKNOWN));
    } else if (body && arg.text === "Singleton") {
      const instance = x.expr.function([], instanceSide(x));
      x.bind("instance", instance, { flags: Flag.Static, roles: Role.Call });
    }
  }
}
