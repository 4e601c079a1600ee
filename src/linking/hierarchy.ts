/** Edges between types and their bases, and between methods and what they override. */
import { Flag, ScopeKind, Special } from "../extraction/facts.ts";
import { AT_SOURCE, type EdgeKind, type Emit } from "../graph/edges.ts";
import { ancestorsOf, baseAt, basesOf } from "./ancestors.ts";
import { resultOf } from "./generics.ts";
import type { Unit } from "./program.ts";
import type { Binding, Scope } from "./scopes.ts";
import type { Space } from "./spaces.ts";
import { arityOf, bodiesOf, sameParameters, sameType, signatureOf } from "./signatures.ts";

export function linkHierarchy(unit: Unit, emit: Emit): void {
  const { embedding, structuralInterfaces } = unit.program.family;
  const contracts = new Map<Space, Map<string, Binding>>();
  for (const scope of unit.scopes) {
    if (scope.kind !== ScopeKind.Type && scope.kind !== ScopeKind.Extension) continue;
    linkBases(scope, emit);
    if (!embedding) linkOverrides(scope, emit);
    const { owner, space } = scope;
    if (structuralInterfaces && owner && space?.binding === owner && !isInterface(owner)) {
      linkImplicitImplementations(space, contracts, emit);
    }
  }
}

function linkBases(scope: Scope, emit: Emit): void {
  const { unit, space } = scope;
  const type = space?.isOutside ? undefined : space?.binding;
  const from = scope.symbol || !type ? unit.firstSymbol + scope.symbol : type.id;
  for (const { expr, line } of scope.bases) {
    for (const { space: { binding: base, isOutside } } of baseAt(scope, expr)) {
      if (!base || isOutside) continue;
      const isImplementation = isInterface(base) && !(type && isInterface(type));
      // Without a named type of the repository, the base is only mentioned here.
      const kind = !type ? "REFERENCES" : isImplementation ? "IMPLEMENTS" : "INHERITS";
      emit({ kind, outcome: "exact", line, from, to: base.id, name: base.name, label: "" });
    }
  }
}

function linkOverrides(scope: Scope, emit: Emit): void {
  const { overloads, derefMember } = scope.unit.program.family;
  // Where interfaces are implemented block by block, a block's methods answer to its own only.
  const bases = scope.kind === ScopeKind.Extension && (scope.bases.length || derefMember)
    ? basesOf(scope).map(({ space }) => space)
    : scope.space
    ? ancestorsOf(scope.space).slice(1).map(({ space }) => space)
    : [];
  if (bases.length === 0) return;
  for (const method of scope.bindings) {
    if (!isMember(method) || method.name === Special.Constructor) continue;
    const reached: Space[] = [];
    for (const base of bases) {
      // An override of an override is reached through the nearer one.
      if (reached.some((nearer) => ancestorsOf(nearer).some(({ space }) => space === base))) {
        continue;
      }
      const all = base.table.get(method.name) ?? [];
      const overridden = all.find((other) =>
        isMember(other) && (other.flags & Flag.Static) === (method.flags & Flag.Static) &&
        (!overloads || sameParameters(method, other, true))
      );
      if (!overridden) continue;
      reached.push(base);
      if (!overridden.unit.isPrelude) {
        emitBetween("OVERRIDES", method, bodiesOf(overridden, all)[0], emit);
      }
    }
  }
}

/** `known` remembers the methods of interfaces. */
function linkImplicitImplementations(
  type: Space,
  known: Map<Space, Map<string, Binding>>,
  emit: Emit,
): void {
  const offered = methodSet(type);
  if (offered.size === 0) return;
  const { contracts } = type.program;
  for (const candidate of ["", ...offered.keys()].flatMap((name) => contracts.get(name) ?? [])) {
    const contract = candidate.body?.space;
    if (!contract) continue;
    if (!known.has(contract)) known.set(contract, methodSet(contract));
    const methods = known.get(contract)!;
    if (methods.size === 0 || !methods.keys().every((name) => offered.has(name))) continue;
    // An interface from outside asks for unknown methods, and the prelude's alone say too little.
    const isPartial = ancestorsOf(contract).some(({ space }) => space.kind === "opaque");
    if (isPartial && methods.values().every(({ unit }) => unit.isPrelude)) continue;
    const pairs = [...methods].map(([name, wanted]) => [offered.get(name)!, wanted]);
    if (!pairs.every(([own, wanted]) => satisfies(own, wanted))) continue;
    emitBetween("IMPLEMENTS", type.binding!, candidate, emit);
    for (const [own, wanted] of pairs) {
      if (own !== wanted && !own.unit.isPrelude && !wanted.unit.isPrelude) {
        emitBetween("OVERRIDES", own, wanted, emit);
      }
    }
  }
}

function methodSet(type: Space): Map<string, Binding> {
  const methods = new Map<string, Binding>();
  const fields = new Set<string>();
  for (const { space } of ancestorsOf(type)) {
    for (const [name, [binding]] of space.table.all()) {
      if (binding.kind === "field") fields.add(name);
      if (binding.kind === "method" && !methods.has(name) && !fields.has(name)) {
        methods.set(name, binding);
      }
    }
  }
  return methods;
}

function satisfies(own: Binding, wanted: Binding): boolean {
  const [ours, theirs] = [signatureOf(own), signatureOf(wanted)];
  if (!ours || !theirs || !sameParameters(own, wanted, true)) return false;
  // A private method can be written only where the interface is.
  const isPrivate = wanted.flags & Flag.Private;
  if (isPrivate && own.unit.scopes[0].space !== wanted.unit.scopes[0].space) return false;
  if (arityOf(own).variadic !== arityOf(wanted).variadic) return false;
  return sameType(resultOf(ours), resultOf(theirs), true);
}

function isInterface({ kind }: Binding): boolean {
  return kind === "interface" || kind === "trait";
}

function isMember({ symbol, kind }: Binding): boolean {
  return symbol !== 0 && (kind === "method" || kind === "property");
}

export function emitBetween(kind: EdgeKind, from: Binding, to: Binding, emit: Emit): void {
  const outcome = kind === "IMPLEMENTS" ? "inferred" : "exact";
  emit({ kind, outcome, line: AT_SOURCE, from: from.id, to: to.id, name: from.name, label: "" });
}
