/** What a call reaches, and what it returns. */
import type { Expr } from "../extraction/expressions.ts";
import { Flag, Op, Role, Special } from "../extraction/facts.ts";
import { ancestorsOf, topType } from "./ancestors.ts";
import { evaluate, heldBy, narrow, settle, valueOf } from "./evaluate.ts";
import { extensionMethods } from "./extensions.ts";
import { isStrict } from "./fit.ts";
import { environmentFor, mentionsOpenVariable, resultOf, substitute, unify } from "./generics.ts";
import type { Arguments } from "./matches.ts";
import { callOperator } from "./members.ts";
import { inSpace } from "./names.ts";
import { type Choice, chooseFunction } from "./overloads.ts";
import { preferred } from "./preference.ts";
import type { Unit } from "./program.ts";
import type { Binding } from "./scopes.ts";
import { arityOf, parametersOf, sameType, signatureOf } from "./signatures.ts";
import {
  concrete,
  type Declared,
  declared,
  type Environment,
  type FunctionValue,
  instanceOf,
  isFailure,
  mayHoldInside,
  object,
  type ObjectValue,
  optionsOf,
  UNBOUND,
  union,
  UNKNOWN,
  type Value,
} from "./values.ts";

/** One thing that a call may run. */
export type Callee =
  | { kind: "function"; reached: Declared; choice: Choice }
  | { kind: "constructor"; type: ObjectValue; through: Callee & { kind: "function" } | undefined }
  /** A call of a variable or field; what it holds is listed too, if that is known. */
  | { kind: "holder"; binding: Binding; reached: Declared }
  | { kind: "value"; value: Value };

export function calleesOf(unit: Unit, call: Expr): Callee[] {
  const { op, a } = unit.facts.exprs;
  const callees: Callee[] = [];
  const isNew = op[call] === Op.New;
  const callee = evaluate(unit, a[call], isNew ? Role.Type : Role.Call);
  const byArgument = callee === UNBOUND && unit.program.family.argumentLookup &&
    nearArguments(unit, call);
  collect({ unit, call, isNew, callees }, byArgument || callee, 0);
  return callees;
}

/** A function of the callee's name in the namespace of an argument's type. */
function nearArguments(unit: Unit, call: Expr): Value | undefined {
  const { op, a, b } = unit.facts.exprs;
  if (op[a[call]] !== Op.Name) return undefined;
  for (const arg of unit.list(b[call])) {
    const type = concrete(valueOf(unit, arg, Role.Value));
    const namespace = type.kind === "object" && !type.space.isOutside && type.space.parent;
    const found = namespace && inSpace(namespace, unit.strings[a[a[call]]], Role.Call, unit);
    if (found) return found;
  }
}

interface Search {
  unit: Unit;
  call: Expr;
  isNew: boolean;
  callees: Callee[];
}

function collect(search: Search, callee: Value, depth: number): void {
  const { unit, isNew, callees } = search;
  for (const option of optionsOf(callee)) {
    const value = concrete(option);
    if (depth > 4) callees.push({ kind: "value", value: UNKNOWN });
    else if (value.kind === "union") collect(search, value, depth + 1);
    else if (value.kind === "declared") collectDeclared(search, value, depth);
    else if (value.kind !== "object" || value.space.kind === "opaque") {
      callees.push({ kind: "value", value });
    } else if (
      isNew
        ? value.static || !callOperator(value, unit)
        : value.static && value.space.kind === "type"
    ) {
      callees.push(construction(search, value));
    } else {
      const operator = callOperator(value, unit);
      if (operator) collect(search, settle(operator, unit, Role.Call), depth + 1);
      else callees.push({ kind: "value", value: UNKNOWN });
    }
  }
}

function collectDeclared(search: Search, found: Declared, depth: number): void {
  const { unit, isNew, callees } = search;
  const bindings = narrow(found, isNew ? Role.Type : Role.Call);
  const reached = bindings === found.bindings ? found : { ...found, bindings };
  if (bindings[0].category === "function") {
    callees.push(choose(search, reached));
    return;
  }
  const [binding] = preferred(bindings, unit);
  const held = heldBy(binding, reached);
  if (binding.category === "value") callees.push({ kind: "holder", binding, reached });
  collect(search, held, depth + 1);
}

function choose({ unit, call }: Search, reached: Declared): Callee & { kind: "function" } {
  const { op, c } = unit.facts.exprs;
  const pick = (from: Declared) =>
    chooseFunction(from, (binding) => argumentsOf(unit, call, binding, from), unit, c[call] === 1);
  const choice = pick(reached);
  const callee = unit.calleeOf(call);
  if (choice.mismatched && reached.receiver && op[callee] === Op.Member) {
    // No method of the type takes these arguments, but an extension method may.
    const scope = unit.scopes[c[callee]];
    const methods = extensionMethods(reached.receiver, choice.target.name, scope);
    const extended = { ...reached, bindings: methods };
    const other = methods.length ? pick(extended) : choice;
    if (!other.mismatched) return { kind: "function", reached: extended, choice: other };
  }
  return { kind: "function", reached, choice };
}

function construction(search: Search, type: ObjectValue): Callee {
  // Where constructors overload, they are not inherited.
  const holders = search.unit.program.family.overloads ? [type] : ancestorsOf(type.space);
  const constructors = holders.map(({ space }) => space.table.get(Special.Constructor))
    .find(Boolean);
  const through = constructors && choose(search, declared(constructors, instanceOf(type)));
  return { kind: "constructor", type, through };
}

/** Whether no definition in the repository takes the call, while a type outside it may. */
export function leavesRepository({ reached, choice }: Callee & { kind: "function" }): boolean {
  const receiver = reached.receiver && concrete(reached.receiver);
  if (!choice.mismatched || receiver?.kind !== "object") return false;
  const { space } = receiver;
  if (!space.program.family.overloads) return false;
  return ancestorsOf(space).some((ancestor) => ancestor.space.isOutside) ||
    topType(space.program)?.table.get(choice.target.name) !== undefined;
}

/**
 * The arguments in the order of a function's parameters, or nothing if their names do not suit it.
 * Each is evaluated only if asked for.
 */
function argumentsOf(
  unit: Unit,
  call: Expr,
  binding: Binding,
  reached: Declared,
): Arguments | undefined {
  const shift = receiverShift(binding, reached);
  const args: ((() => Value) | undefined)[] = shift > 0 ? [() => reached.receiver!] : [];
  for (const [position, arg] of unit.list(unit.facts.exprs.b[call]).entries()) {
    if (position + shift < 0) continue;
    const index = parameterIndex(unit, arg, position + shift, binding);
    if (index < 0 || args[index]) return undefined;
    args[index] = () => valueOf(unit, arg, Role.Value);
  }
  const all = Array.from(args);
  return all.slice(0, arityOf(binding).required).includes(undefined) ? undefined : all;
}

/** The parameter that an argument is for: the one of its name if it has one, else -1. */
function parameterIndex(
  unit: Unit,
  arg: Expr,
  position: number,
  { unit: home, expr }: Binding,
): number {
  const { op, b } = unit.facts.exprs;
  if (op[arg] !== Op.Named || home.isPrelude) return position;
  return home.namesIn(home.facts.exprs.a[expr]).indexOf(unit.strings[b[arg]]);
}

/** 1 if the receiver is the first parameter; -1 if the first argument is the receiver. */
function receiverShift({ flags, scope }: Binding, reached: Declared): number {
  const receiver = reached.receiver && concrete(reached.receiver);
  if (!receiver) return 0;
  const throughType = receiver.kind === "object" && receiver.static;
  if (flags & Flag.Extension) {
    return receiver.kind === "object" && receiver.space === scope.space ? 0 : 1;
  }
  return flags & Flag.TakesSelf && throughType ? -1 : 0;
}

export function resultOfCall(unit: Unit, call: Expr): Value {
  const results = calleesOf(unit, call).flatMap((callee) =>
    callee.kind === "holder" ? [] : [resultOfCallee(unit, call, callee)]
  );
  return results.length === 1 ? results[0] : union(results);
}

function resultOfCallee(
  unit: Unit,
  call: Expr,
  callee: Exclude<Callee, { kind: "holder" }>,
): Value {
  const { op, a, b } = unit.facts.exprs;
  if (callee.kind === "constructor") return constructed(unit, call, callee);
  if (callee.kind === "function") {
    const { signature } = callee.choice;
    const type = signatureOf(signature);
    if (!type || leavesRepository(callee) || resultsDiffer(callee.choice, type)) return UNKNOWN;
    const result = resultOf(type);
    if (isFailure(result)) return result === UNBOUND ? result : UNKNOWN;
    return substitute(result, inferred(unit, call, callee, result));
  }
  const { value } = callee;
  if (value.kind === "function") return resultOf(value);
  if (value.kind !== "object" && value.kind !== "unbound") return UNKNOWN;
  const name = value.kind === "object" ? value.space.name : "";
  const looksLikeType = unit.program.family.callableTypes && /(^|\.)[A-Z][a-z]\w*$/.test(name);
  if (op[call] === Op.New || looksLikeType) {
    return value.kind === "object" ? instanceOf(value) : unit.program.outside("").asInstance;
  }
  // Code outside can hand back something from the repository only if it was given something.
  const given = [value, ...unit.list(b[call]).map((arg) => valueOf(unit, arg, Role.Value))];
  if (value === UNBOUND && op[a[call]] === Op.Member) {
    // A method inherited from outside is given its receiver.
    given.push(valueOf(unit, a[a[call]], Role.Type | Role.Value));
  }
  return given.some(mayHoldInside) ? UNKNOWN : unit.program.outside("").asInstance;
}

/** Where the overload is a guess, so is a result that its rivals do not share. */
function resultsDiffer({ tied, rivals, target }: Choice, type: FunctionValue): boolean {
  return tied && isStrict(target.unit.program) && rivals.some((rival) => {
    const other = signatureOf(rival);
    return other && !sameType(resultOf(type), resultOf(other), true);
  });
}

function constructed(unit: Unit, call: Expr, callee: Callee & { kind: "constructor" }): Value {
  const { type: { space, args }, through } = callee;
  if (args.length || !through || space.typeParameters.length === 0) return object(space, args);
  const environment = inferred(unit, call, through, ancestorsOf(space)[0]);
  return object(space, space.typeParameters.map((name) => environment.get(name) ?? UNKNOWN));
}

/** The callee's type arguments, with as many learnt from the arguments as `wanted` needs. */
function inferred(
  unit: Unit,
  call: Expr,
  { reached, choice: { signature } }: Callee & { kind: "function" },
  wanted: Value,
): Environment {
  const environment = environmentFor(signature, reached);
  const parameters = parametersOf(signature);
  const { variadic } = arityOf(signature);
  if (receiverShift(signature, reached) < 0) {
    const [self] = unit.list(unit.facts.exprs.b[call]);
    const receiver = self ? valueOf(unit, self, Role.Value) : UNKNOWN;
    for (const [name, type] of environmentFor(signature, { ...reached, receiver })) {
      if (!environment.has(name) && !isFailure(type)) environment.set(name, type);
    }
  }
  argumentsOf(unit, call, signature, reached)?.forEach((argument, i) => {
    const parameter = parameters[i] ?? (variadic ? parameters.at(-1) : undefined);
    if (argument && parameter && mentionsOpenVariable(wanted, environment)) {
      if (mentionsOpenVariable(parameter, environment)) unify(parameter, argument(), environment);
    }
  });
  return environment;
}

/** The type that the callee declares for the argument at `position`. */
export function expectedArgument(unit: Unit, call: Expr, position: number): Value {
  for (const found of calleesOf(unit, call)) {
    const callee = found.kind === "constructor" ? found.through : found;
    if (callee?.kind !== "function") continue;
    const { signature } = callee.choice;
    const parameters = parametersOf(signature);
    const arg = unit.list(unit.facts.exprs.b[call])[position];
    const index = parameterIndex(
      unit,
      arg,
      position + receiverShift(signature, callee.reached),
      signature,
    );
    const parameter = parameters[index] ??
      (arityOf(signature).variadic ? parameters.at(-1) : undefined);
    if (!parameter) continue;
    // In `F: Fn(T)` it is the bound that tells a lambda's parameters; `F` is only the lambda itself.
    const bound = optionsOf(concrete(parameter)).find(({ kind }) => kind === "function");
    const wanted = parameter.kind === "variable" && bound ? bound : parameter;
    return substitute(wanted, inferred(unit, call, callee, wanted));
  }
  return UNKNOWN;
}
