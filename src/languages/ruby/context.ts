/** What Ruby's rules know about the code around a node, beyond what the extractor tracks. */
import type { Expr } from "../../extraction/expressions.ts";
import type { Extractor, Signature } from "../../extraction/extractor.ts";
import type { Node } from "../../extraction/syntax.ts";

/** The body of a class or module, or a block that serves as one. */
export interface Body {
  /** Its instances have methods that it cannot name: a module's host, or a test framework's. */
  isOpen: boolean;
  isExampleGroup: boolean;
  /** The methods from here on are also functions of the module. */
  definesFunctions: boolean;
  /** The modules that it includes, in source order. */
  mixins: [Expr, Node][];
  /** The modules that it is extended with, in source order. */
  extensions: Expr[];
}

export interface Method {
  signature: Signature;
  /** The arguments of each `yield`. */
  yields: Expr[][];
  /** In a hook such as `self.included(base)`, the name of the parameter. */
  host: string | undefined;
}

export interface Context {
  /** The scope that a new constant belongs to. Blocks never change it. */
  constantScope: number;
  body: Body | undefined;
  method: Method | undefined;
  /** `self` may be the class as well as an instance, depending on who runs the code. */
  eitherSide: boolean;
}

const TOP_LEVEL: Context = {
  constantScope: 0,
  body: undefined,
  method: undefined,
  eitherSide: false,
};

const contexts = new WeakMap<Extractor, Context>();

export function contextOf(x: Extractor): Context {
  return contexts.get(x) ?? TOP_LEVEL;
}

/** Runs `read` with a changed context and `self`, and restores both afterwards. */
export function withContext<T>(
  x: Extractor,
  self: Expr,
  changes: Partial<Context>,
  read: () => T,
): T {
  const outer = contextOf(x);
  const outerSelf = x.self;
  contexts.set(x, { ...outer, ...changes });
  x.self = self;
  try {
    return read();
  } finally {
    contexts.set(x, outer);
    x.self = outerSelf;
  }
}

/** An instance of the innermost class. */
export function instanceSide(x: Extractor): Expr {
  return x.typeScope && x.expr.self(x.typeScope);
}

/** The innermost class itself. */
export function classSide(x: Extractor): Expr {
  return x.expr.typeOf(instanceSide(x));
}
