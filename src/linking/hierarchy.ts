/** Edges between types and their bases, and between methods and what they override. */
import { Flag, ScopeKind, Special } from "../extraction/facts.ts";
import type { Edge, EdgeKind } from "../graph/edges.ts";
import { ancestorsOf, baseAt, basesOf } from "./ancestors.ts";
import { resultOf } from "./generics.ts";
import type { Binding, Program, Scope, Space } from "./program.ts";
import { arityOf, bodiesOf, sameParameters, sameType, signatureOf } from "./signatures.ts";

type Emit = (edge: Edge) => void;

export function linkHierarchy(program: Program, emit: Emit): void {
  const types: Space[] = [];
  for (const unit of program.units.values()) {
    for (const scope of unit.scopes) {
      if (scope.kind !== ScopeKind.Type && scope.kind !== ScopeKind.Extension) continue;
      linkBases(scope, emit);
      if (!program.family.embedding) linkOverrides(scope, emit);
      if (scope.space?.binding?.body === scope) types.push(scope.space);
    }
  }
  if (program.family.structuralInterfaces) linkImplicitImplementations(types, emit);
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
      const { file } = unit;
      emit({ kind, outcome: "exact", file, line, from, to: base.id, name: base.name, label: "" });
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
      const all = base.table.names.get(method.name) ?? [];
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

function linkImplicitImplementations(types: readonly Space[], emit: Emit): void {
  const methodSets = new Map(types.map((type) => [type, methodSet(type)]));
  const typesWith = new Map<string, Space[]>();
  for (const [type, methods] of methodSets) {
    if (isInterface(type.binding!)) continue;
    for (const name of methods.keys()) {
      if (!typesWith.get(name)?.push(type)) typesWith.set(name, [type]);
    }
  }
  const linked = new Set<string>();
  for (const [contract, methods] of methodSets) {
    if (!isInterface(contract.binding!) || methods.size === 0) continue;
    // An interface from outside asks for unknown methods, and the prelude's alone say too little.
    const isPartial = ancestorsOf(contract).some(({ space }) => space.kind === "opaque");
    if (isPartial && [...methods.values()].every(({ unit }) => unit.isPrelude)) continue;
    const candidates = [...methods.keys()].map((name) => typesWith.get(name) ?? [])
      .reduce((fewest, others) => others.length < fewest.length ? others : fewest);
    for (const type of candidates) {
      const pairs = [...methods].map(([name, wanted]) => [methodSets.get(type)!.get(name), wanted]);
      if (!pairs.every(([own, wanted]) => own && satisfies(own, wanted!))) continue;
      emitBetween("IMPLEMENTS", type.binding!, contract.binding!, emit);
      for (const [own, wanted] of pairs as Binding[][]) {
        const key = `${own.id} ${wanted.id}`;
        if (own === wanted || own.unit.isPrelude || wanted.unit.isPrelude || linked.has(key)) {
          continue;
        }
        linked.add(key);
        emitBetween("OVERRIDES", own, wanted, emit);
      }
    }
  }
}

function methodSet(type: Space): Map<string, Binding> {
  const methods = new Map<string, Binding>();
  const fields = new Set<string>();
  for (const { space } of ancestorsOf(type)) {
    for (const [name, [binding]] of space.table.names) {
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
  const { file, facts } = from.unit;
  const line = facts.symbols.line[from.symbol];
  const outcome = kind === "IMPLEMENTS" ? "inferred" : "exact";
  emit({ kind, outcome, file, line, from: from.id, to: to.id, name: from.name, label: "" });
}
