/** Ruby calls. Every `a.b`, and every bare name that is not a variable, is one. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Op } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { typeNamed } from "./annotations.ts";
import { assignLocal } from "./assignments.ts";
import { anonymousClass, classFactory, mixIn, readStatements, reopen } from "./classes.ts";
import { classSide, contextOf, instanceSide, withContext } from "./context.ts";
import { coreMacros, mention } from "./macros.ts";
import { readBlock } from "./methods.ts";
import { mentionCallbacks, railsMacros } from "./rails.ts";
import { readConfiguration, readExampleGroup, specMacros } from "./specs.ts";
import { type Call, isConstant, isName, nameIn } from "./syntax.ts";

const MACROS = new Map([...coreMacros, ...railsMacros, ...specMacros]);
const DYNAMIC_SEND = /^(send|public_send|__send__|try!?)$/;
const MIXIN = /^(include|prepend|extend)$/;
const CLASS_EVAL = /^(class|module)_(eval|exec)$/;

export function readCall(written: Call, x: Extractor): Expr {
  const call = withoutIndirection(written);
  if (readDeclaration(call, x)) return UNKNOWN;
  const factory = classFactory(call.node);
  if (factory) return anonymousClass(factory, x);
  const { receiver, name, args } = call;
  if (receiver?.type === "constant" && receiver.text === "T" && /^(let|cast|must)$/.test(name)) {
    const [value] = x.visitAll(args);
    return args[1] ? x.expr.otherwise(typeNamed(args[1].text, x), value) : value ?? UNKNOWN;
  }
  const object = receiver ? x.visit(receiver) : x.self;
  if (name === "class" && receiver) return x.expr.typeOf(object);
  if (name === "method" && isName(args[0])) {
    mention(object, args[0], x);
    return x.expr.builtin("Proc", UNKNOWN);
  }
  const result = name === "new" && (receiver ? object : object && object === classSide(x))
    ? construct(object, call, x)
    : send(object, call, x);
  return !receiver && (name === "raise" || name === "fail") ? NOTHING : result;
}

/** `a.send(:b, c)` is `a.b(c)`. */
function withoutIndirection(call: Call): Call {
  const [method, ...args] = call.args;
  if (method?.type !== "simple_symbol" || !DYNAMIC_SEND.test(call.name)) return call;
  return { ...call, method, name: nameIn(method), args };
}

/** Reads a call that declares something. Returns false if it is an ordinary call. */
function readDeclaration(call: Call, x: Extractor): boolean {
  if (readExampleGroup(call, x)) return true;
  readConfiguration(call, x);
  if (call.receiver) return readReopening(call, call.receiver, x);
  if (readRequire(call, x)) return true;
  const isInBody = contextOf(x).body && x.inType;
  if (isInBody) mentionCallbacks(call, x);
  const macro = (isInBody || x.scope === 0 && call.name === "include") && MACROS.get(call.name);
  return macro ? macro(call, x) !== false : false;
}

/** Reads a call that changes a class from outside: `Order.include(Audit)` or `class_eval`. */
function readReopening(call: Call, receiver: Node, x: Extractor): boolean {
  const { name, args, block } = call;
  const isMixin = MIXIN.test(name) && isConstant(args[0]);
  if (!isMixin && !(block && CLASS_EVAL.test(name))) return false;
  const read = () => isMixin ? mixIn(call, x) : readStatements(block, x);
  if (receiver.text === contextOf(x).method?.host) {
    // What a hook does to each class that includes the module is as good as the module's own.
    x.within(x.typeScope, () => withContext(x, classSide(x), { method: undefined }, read));
  } else if (isConstant(receiver) || !isMixin) reopen(x.visit(receiver), x, read);
  else if (name === "extend" && x.locals.find(receiver.text)) {
    const mixins = x.visitAll(args).map((mixin) => x.expr.instance(mixin));
    assignLocal(receiver.text, x.expr.anyOf([x.visit(receiver), ...mixins]), x);
  } else return false;
  return true;
}

function readRequire({ name, args }: Call, x: Extractor): boolean {
  const path = name === "autoload" ? args[1] : /^require(_relative)?$/.test(name) && args[0];
  if (!path || !isName(path)) return false;
  const specifier = (name === "require_relative" ? "./" : "") + nameIn(path);
  x.import(undefined, x.expr.module(specifier), path);
  return true;
}

function construct(type: Expr, call: Call, x: Extractor): Expr {
  // A class may define its own `new`.
  const own = x.expr.make(Op.Callable, x.expr.member(type, "new"));
  const result = invoke(x.expr.otherwise(own, type), call, x, Op.New);
  // On `self`, it makes an instance of whichever subclass the method was called on.
  return type === classSide(x) ? instanceSide(x) : result;
}

function send(object: Expr, call: Call, x: Extractor): Expr {
  const { receiver, name, block } = call;
  const callee = receiver && receiver.type !== "self"
    ? x.expr.member(object, name)
    : ownMethod(name, x);
  const self = block && selfInBlock(object, call, x);
  if (self === undefined) return invoke(callee, call, x);
  const result = invoke(callee, { ...call, block: undefined }, x);
  withContext(x, self, { eitherSide: !receiver }, () => readBlock(block!, x, UNKNOWN));
  return result;
}

/** What `self` is in the call's block, if the method changes it. */
function selfInBlock(object: Expr, { receiver, name }: Call, x: Extractor): Expr | undefined {
  if (/^instance_(eval|exec)$/.test(name)) return object;
  // A macro keeps its block for the instances to run: callbacks, routes, tests.
  const { body, method } = contextOf(x);
  const isMacro = !receiver && body && !method && x.self === classSide(x);
  return isMacro || name === "define_method" ? instanceSide(x) : undefined;
}

/** The method that a call on `self` reaches. */
function ownMethod(name: string, x: Extractor): Expr {
  const { expr, self } = x;
  const { body, eitherSide } = contextOf(x);
  const own = expr.member(self, name);
  const otherSide = self === classSide(x) ? instanceSide(x) : classSide(x);
  const other = eitherSide ? expr.member(otherSide, name) : UNKNOWN;
  const isOpen = body?.isOpen && (body.isExampleGroup || self === instanceSide(x));
  // If nothing is found, the last option says why.
  return [self && own, other, expr.member(expr.global(), name)]
    .reduceRight((rest, one) => expr.otherwise(one, rest), isOpen ? UNKNOWN : own);
}

function invoke(callee: Expr, call: Call, x: Extractor, op: number = Op.Call): Expr {
  const { method, name, args, block } = call;
  return x.call(x.sites.refer(callee, method, name), method, block ? [...args, block] : args, op);
}

/** `super` calls the inherited method of the current method's name. */
export function callSuper(call: Call, x: Extractor): Expr {
  const name = x.strings.all[x.facts.symbols.name[x.symbol]];
  const inherited = x.expr.member(
    x.typeScope && x.expr.super(x.typeScope, x.self === classSide(x)),
    name,
  );
  const callee = contextOf(x).body?.isOpen ? x.expr.otherwise(inherited, UNKNOWN) : inherited;
  const result = invoke(callee, { ...call, name }, x);
  return name === "new" ? instanceSide(x) : result;
}

/** `&:name` is a block that calls `name` on its argument. */
export function readBlockArgument(node: Node, x: Extractor, expected: Expr): Expr {
  const symbol = node.first;
  if (symbol?.type !== "simple_symbol") return x.visit(symbol);
  const callee = mention(x.expr.parameter(expected, 0), symbol, x);
  return x.expr.function([], x.call(callee, symbol, []));
}
