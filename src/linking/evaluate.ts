/** The value of an expression. Everything else in the linker is reached from here, on demand. */
import type { Expr } from "../extraction/expressions.ts";
import { Op, Role } from "../extraction/facts.ts";
import { ancestorsOf, builtin, selfOf } from "./ancestors.ts";
import { expectedArgument, resultOfCall } from "./calls.ts";
import { environmentFor, parameterTypes, substitute } from "./generics.ts";
import { ROLE_BITS } from "./inquiry.ts";
import { findInType, memberOf } from "./members.ts";
import { findModule, inPrelude, lookUp } from "./names.ts";
import { preferred } from "./preference.ts";
import type { Unit } from "./program.ts";
import type { Binding } from "./scopes.ts";
import { functionOf } from "./signatures.ts";
import {
  concrete,
  type Declared,
  declared,
  instanceOf,
  isFailure,
  isInformative,
  MISSING,
  NOTHING,
  object,
  typeOf,
  UNBOUND,
  union,
  UNKNOWN,
  type Value,
  variable,
} from "./values.ts";

/** Inference that nests deeper gives up, well before the stack does. */
const MAX_DEPTH = 250;
const IN_PROGRESS: Value = { kind: "unknown" };

/** What an expression stands for. A name gives its definitions; `settle` gives their value. */
export function evaluate(unit: Unit, expr: Expr, role: number): Value {
  const { op } = unit.facts.exprs;
  if (expr <= Op.Nothing) return expr ? NOTHING : UNKNOWN;
  if (!DEPENDS_ON_ROLE[op[expr]]) role = 0;
  const { inquiry } = unit.program;
  const known = unit.values[expr];
  const knownStamp = unit.stamps[expr];
  const stamp = inquiry.id + role;
  if (knownStamp === stamp) return known === IN_PROGRESS ? UNKNOWN : known!;
  if (inquiry.depth > MAX_DEPTH) return UNKNOWN;
  unit.values[expr] = IN_PROGRESS;
  unit.stamps[expr] = stamp;
  inquiry.depth++;
  const value = compute(unit, expr, role);
  inquiry.depth--;
  const isUnderWay = known === IN_PROGRESS && (knownStamp & ~ROLE_BITS) === inquiry.id;
  const keep = !isUnderWay && (!inquiry.isProvisional || isInformative(value));
  if (keep && inquiry.isProvisional) inquiry.displace(unit, expr, known, knownStamp);
  unit.values[expr] = keep ? value : known;
  unit.stamps[expr] = keep ? stamp : knownStamp;
  return value;
}

/** Types can be recursive in more ways than the depth limits foresee. That costs one result alone. */
export function withinStack<T>({ program }: Unit, work: () => T): T | undefined {
  const { inquiry, round } = program;
  const { depth } = inquiry;
  try {
    return work();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    Object.assign(program, { inquiry, round });
    inquiry.depth = depth;
  }
}

const DEPENDS_ON_ROLE: boolean[] = [];
for (const op of [Op.Name, Op.Member, Op.Path, Op.Apply, Op.Otherwise]) DEPENDS_ON_ROLE[op] = true;

export function valueOf(unit: Unit, expr: Expr, role: number): Value {
  return settle(evaluate(unit, expr, role), unit, role);
}

function compute(unit: Unit, expr: Expr, role: number): Value {
  const { program, strings, scopes, facts: { exprs } } = unit;
  const a = exprs.a[expr];
  const b = exprs.b[expr];
  switch (exprs.op[expr]) {
    case Op.Name:
      return lookUp(scopes[b], strings[a], role);
    case Op.Member:
    case Op.Path: {
      const scope = scopes[exprs.c[expr]];
      if (exprs.op[a] === Op.Super) return inherited(unit, a, strings[b], role);
      const qualifier = exprs.op[expr] === Op.Path ? Role.Type : Role.Type | Role.Value;
      const owner = valueOf(unit, a, qualifier);
      if (owner === MISSING && exprs.op[a] === Op.Module) return MISSING;
      if (owner !== UNBOUND) return memberOf(owner, strings[b], role, scope);
      if (program.family.looseGlobals && exprs.op[a] === Op.Name) return UNKNOWN;
      return memberOf(program.outside(lastName(unit, a)).asType, strings[b], role, scope);
    }
    case Op.Module:
      return findModule(unit, strings[a]);
    case Op.Global:
      return program.global.asType;
    case Op.Builtin:
      return inPrelude(program, strings[a], Role.Type) ?? typeOf(builtin(program, strings[a]));
    case Op.Declared: {
      const binding = unit.bindings[a];
      program.inquiry.keys.add(binding.scope.key);
      program.inquiry.name(binding.name);
      return declared([binding]);
    }
    case Op.Scope:
      return scopes[a].space?.asType ?? UNKNOWN;
    case Op.Self:
      return selfOf(scopes[a]);
    case Op.Super: {
      const { space } = scopes[a];
      return (space && ancestorsOf(space)[1]) ?? UNBOUND;
    }
    case Op.Local:
    case Op.Named:
      return valueOf(unit, a, Role.Value);
    case Op.Call:
    case Op.New:
      return resultOfCall(unit, expr);
    case Op.Instance: {
      const type = valueOf(unit, a, Role.Type);
      if (type.kind !== "unbound") return type.kind === "declared" ? UNKNOWN : instanceOf(type);
      return program.outside(lastName(unit, a)).asInstance;
    }
    case Op.TypeOf:
      return typeOf(valueOf(unit, a, Role.Value));
    case Op.Apply: {
      const generic = evaluate(unit, a, role);
      const args = valuesOf(unit, b);
      if (generic.kind === "declared") return { ...generic, typeArguments: args };
      if (generic.kind === "unbound") return object(program.outside(lastName(unit, a)), args, true);
      return generic.kind === "object" ? object(generic.space, args, generic.static) : generic;
    }
    case Op.Tuple:
      return { kind: "tuple", items: valuesOf(unit, a), names: unit.namesIn(a) };
    case Op.Either:
      return union([a, b].map((option) => asOption(valueOf(unit, option, Role.Value))));
    case Op.Otherwise: {
      const first = evaluate(unit, a, role);
      return isInformative(first) ? first : evaluate(unit, b, role);
    }
    case Op.Variable:
      return variable(strings[a], asOption(valueOf(unit, b, Role.Type)));
    case Op.Function:
      return { kind: "function", unit, expr, environments: [] };
    case Op.Callable:
      return evaluate(unit, a, Role.Call);
    case Op.Expected:
      return expectedArgument(unit, a, b);
    case Op.Parameter: {
      const signature = functionOf(valueOf(unit, a, Role.Value));
      return (signature && parameterTypes(signature)[b]) ?? UNKNOWN;
    }
    default:
      return UNKNOWN;
  }
}

function valuesOf(unit: Unit, list: Expr): Value[] {
  return unit.list(list).map((item) => asOption(valueOf(unit, item, Role.Value)));
}

function asOption(value: Value): Value {
  return value === MISSING ? UNKNOWN : value;
}

/** `super.name`: the member that the type would have if it did not declare its own. */
function inherited(unit: Unit, superExpr: Expr, name: string, role: number): Value {
  const self = selfOf(unit.scopes[unit.facts.exprs.a[superExpr]]);
  if (concrete(self).kind !== "object") return UNKNOWN;
  const isStatic = unit.facts.exprs.b[superExpr] === 1;
  return (isStatic ? undefined : findInType(self, name, role, unit, true)) ??
    findInType(typeOf(self), name, role, unit, true) ??
    UNBOUND;
}

/** The name that ends an expression, by which a type from outside is known. */
function lastName(unit: Unit, expr: Expr): string {
  const { op, a, b } = unit.facts.exprs;
  if (op[expr] === Op.Name) return unit.strings[a[expr]];
  return op[expr] === Op.Member || op[expr] === Op.Path ? unit.strings[b[expr]] : "";
}

/** Turns definitions into the value that they hold. Functions stay as they are, to be called. */
export function settle(value: Value, user: Unit, role: number = Role.Value): Value {
  if (value.kind === "union" && value.options.some(({ kind }) => kind === "declared")) {
    return union(value.options.map((option) => settle(option, user, role)));
  }
  if (value.kind !== "declared") return value;
  const bindings = narrow(value, role);
  if (bindings[0].category === "function") {
    return bindings === value.bindings ? value : { ...value, bindings };
  }
  // Every part of a partial type is the same type, and there may be hundreds of them.
  const space = bindings[0].body?.space;
  const isOneType = space && bindings.every(({ body }) => body?.space === space);
  const [binding] = isOneType ? bindings : preferred(bindings, user);
  return heldBy(binding, value);
}

const PRIORITY = {
  [Role.Type]: ["type", "value", "function"],
  [Role.Call]: ["function", "type", "value"],
  other: ["value", "type", "function"],
} as const;

/** The definitions of the one category that suits the role, and of the right generic arity. */
export function narrow({ bindings, typeArguments }: Declared, role: number): readonly Binding[] {
  if (bindings.length === 1) return bindings;
  const order = role === Role.Type || role === Role.Call ? PRIORITY[role] : PRIORITY.other;
  // An attribute that wraps a method of the same name is still that method.
  const hasMethod = bindings.some(({ kind }) => kind === "method") &&
    !bindings.some(({ roles }) => !(roles & Role.Call));
  const category = hasMethod && role !== Role.Type
    ? "function"
    : order.find((category) => bindings.some((binding) => binding.category === category));
  const alike = bindings.filter((binding) => binding.category === category);
  if (category !== "type") return alike;
  // A namespace may share its name with a type that is no value. Only the namespace has members.
  const namespaces = alike.filter(({ kind }) => kind === "namespace");
  if (role & Role.Value && namespaces.length) {
    if (alike.every(({ kind, roles }) => kind === "namespace" || roles === Role.Type)) {
      return namespaces;
    }
  }
  const arity = typeArguments?.length ?? 0;
  const exact = alike.filter(({ typeParameters }) => typeParameters.length === arity);
  return exact.length ? exact : alike;
}

/** The type that a definition is, or the value that it holds. */
export function heldBy(binding: Binding, reached: Declared): Value {
  const space = binding.body?.space;
  if (space) return object(space, reached.typeArguments ?? [], true);
  const { unit, expr } = binding;
  // Aliases may name each other in a ring, or in a chain of any length.
  const { inquiry } = unit.program;
  const { settlingIn } = binding;
  if (settlingIn === inquiry || inquiry.depth > MAX_DEPTH) return UNKNOWN;
  binding.settlingIn = inquiry;
  inquiry.depth++;
  let value = valueOf(unit, expr, binding.category === "type" ? Role.Type : Role.Value);
  inquiry.depth--;
  binding.settlingIn = settlingIn;
  if (value.kind === "nothing" && binding.category === "value" || value === MISSING) return UNKNOWN;
  if (isFailure(value)) return value;
  if (reached.receiver || reached.typeArguments) {
    value = substitute(value, environmentFor(binding, reached));
  }
  return binding.category === "type" ? typeOf(value) : value;
}
