/** The calls in a class body that declare something, as Ruby and its standard library have them. */
import { Flag, Role } from "../../extraction/facts.ts";
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import type { Node } from "../../extraction/syntax.ts";
import { constantNamed } from "./annotations.ts";
import { mixIn } from "./classes.ts";
import { contextOf, instanceSide, withContext } from "./context.ts";
import {
  defineAlias,
  defineAttributes,
  defineForwarder,
  memberAt,
  readBlock,
  receiverOfMembers,
} from "./methods.ts";
import { type Call, isName, nameIn } from "./syntax.ts";

/** Reads a whole call. It returns false, having read nothing, if the call is an ordinary one. */
export type Macro = (call: Call, x: Extractor) => boolean | void;

/** One macro for several names, separated by spaces. */
export function macro(names: string, read: Macro): [string, Macro][] {
  return names.trim().split(/\s+/).map((name) => [name, read]);
}

export const coreMacros: [string, Macro][] = [
  ...macro("include prepend extend", mixIn),
  ...macro("private protected public", ({ name, args }, x) => {
    const flags = name === "public" ? x.flags & ~Flag.Private : x.flags | Flag.Private;
    if (args.length === 0) {
      x.flags = flags;
      contextOf(x).body!.definesFunctions = false;
      return;
    }
    x.within(x.scope, () => {
      x.flags = flags;
      for (const arg of args) isName(arg) ? mention(receiverOfMembers(x), arg, x) : x.visit(arg);
    });
  }),
  ...macro("module_function", ({ args }, x) => {
    if (args.length === 0) contextOf(x).body!.definesFunctions = true;
    for (const arg of args) {
      x.visit(arg);
      const name = isName(arg) ? arg : arg.type === "method" && arg.get("name");
      if (!name) continue;
      const method = x.expr.member(instanceSide(x), nameIn(name));
      x.bind(nameIn(name), method, { flags: Flag.Static, roles: Role.Call });
    }
  }),
  ...macro("alias_method", ({ node, args: [name, original] }, x) => {
    if (!isName(name) || !isName(original)) return false;
    defineAlias(node, name, original, x);
  }),
  ...macro("attr attr_reader", attributes("reader")),
  ...macro("attr_writer", attributes("writer")),
  ...macro("attr_accessor", attributes("accessor")),
  ...macro("define_method", defineFromBlock),
  ...macro(
    "define_singleton_method",
    (call, x) => x.flagged(Flag.Static, () => defineFromBlock(call, x)),
  ),
  ...macro("def_delegators def_instance_delegators", ({ node, args: [holder, ...names] }, x) => {
    if (!holder) return false;
    for (const name of names.filter(isName)) {
      defineForwarder(memberAt(node, name, x), delegateAt(holder, x), name, x);
    }
  }),
  ...macro("def_delegator def_instance_delegator", ({ node, args }, x) => {
    const [holder, target, name = target] = args;
    if (!isName(target) || !isName(name)) return false;
    defineForwarder(memberAt(node, name, x), delegateAt(holder, x), target, x);
  }),
];

function attributes(access: "reader" | "writer" | "accessor"): Macro {
  return ({ node, args }, x) => {
    x.visitAll(args);
    defineAttributes(node, args.filter(isName), access, x);
  };
}

function defineFromBlock({ node, args: [name], block }: Call, x: Extractor): boolean {
  if (!isName(name) || !block) return false;
  const self = receiverOfMembers(x);
  x.define(
    memberAt(node, name, x),
    () => withContext(x, self, {}, () => readBlock(block, x, UNKNOWN)),
  );
  return true;
}

/** The object that a delegating method passes its call to. */
export function delegateAt(holder: Node, x: Extractor): () => Expr {
  const self = receiverOfMembers(x);
  return () => {
    if (!isName(holder)) return x.visit(holder);
    const name = nameIn(holder);
    if (/^(self\.)?class$/.test(name)) return x.expr.typeOf(self);
    if (/^[A-Z]/.test(name)) return constantNamed(name, x);
    const member = mention(self, holder, x);
    return name.startsWith("@") ? member : x.expr.call(member);
  };
}

/** A symbol that names a member of `owner`. */
export function mention(owner: Expr, symbol: Node, x: Extractor): Expr {
  return x.sites.refer(x.expr.member(owner, nameIn(symbol)), symbol, nameIn(symbol));
}
