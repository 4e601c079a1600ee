/** Turns a file's calls, references and imports into edges. */
import type { Expr } from "../extraction/expressions.ts";
import { Flag, Op, Role, SiteKind } from "../extraction/facts.ts";
import { type EdgeKind, type Emit, NO_TARGET, type Outcome, SUPER } from "../graph/edges.ts";
import { type Callee, calleesOf, leavesRepository } from "./calls.ts";
import { evaluate, narrow, withinStack } from "./evaluate.ts";
import { includes } from "./names.ts";
import { OTHER_PLATFORM, preferred } from "./preference.ts";
import type { Unit } from "./program.ts";
import type { Binding } from "./scopes.ts";
import { bodiesOf } from "./signatures.ts";
import { concrete, type Declared, isFailure, isOpaque, optionsOf, type Value } from "./values.ts";

const MAX_LABEL_PARTS = 4;

/** One thing that a site leads to. */
interface Lead {
  outcome: Outcome;
  to: number;
  label: string;
  /** Where it differs from the site's. */
  kind?: EdgeKind;
}

export function linkSites(unit: Unit, emit: Emit): void {
  const { sites } = unit.facts;
  // A file repeats its expressions, and each leads to the same place every time.
  const remembered: Lead[][] = new Array(unit.values.length);
  for (let site = 0; site < sites.kind.length; site++) {
    const expr = sites.expr[site];
    const isImport = sites.kind[site] === SiteKind.Import;
    const isCall = sites.kind[site] === SiteKind.Call;
    const leads = isImport
      ? guarded(importLeads, unit, expr)
      : remembered[expr] ??= guarded(isCall ? callLeads : referenceLeads, unit, expr);
    for (const { outcome, to, label, kind } of leads) {
      emit({
        kind: kind ?? (isImport ? "IMPORTS" : isCall ? "CALLS" : "REFERENCES"),
        outcome,
        line: sites.line[site],
        from: unit.firstSymbol + sites.from[site],
        to,
        name: unit.strings[sites.name[site]],
        label,
      });
    }
  }
}

function guarded(leadsOf: (unit: Unit, expr: Expr) => Lead[], unit: Unit, expr: Expr): Lead[] {
  return withinStack(unit, () => leadsOf(unit, expr)) ?? [unresolved("unknown", ".")];
}

function callLeads(unit: Unit, call: Expr): Lead[] {
  const { op, a } = unit.facts.exprs;
  const callee = unit.calleeOf(call);
  const callees = calleesOf(unit, call);
  const viaHolder = callees.some(({ kind }) => kind === "holder");
  const isIndirect = viaHolder || op[callee] === Op.Local;
  const leads = callees.flatMap((one) => calleeLeads(unit, call, callee, one, isIndirect));
  const distinct = leads.filter((lead, i) =>
    leads.findIndex(({ to, outcome }) =>
      to === lead.to && (to >= 0 || outcome === lead.outcome)
    ) === i
  );
  // What a variable holds matters only if it is a definition of the repository.
  if (viaHolder && distinct.some(({ to }) => to >= 0)) return distinct.filter(({ to }) => to >= 0);
  return distinct.map((lead) => {
    if (lead.to >= 0) {
      return op[callee] === Op.Member && op[a[callee]] === Op.Super
        ? { ...lead, label: SUPER }
        : lead;
    }
    const outcome =
      op[callee] === Op.Local && (lead.outcome === "unknown" || lead.outcome === "unbound")
        ? "local"
        : lead.outcome;
    return { ...lead, outcome, label: lead.label || textOf(unit, callee) };
  });
}

function calleeLeads(
  unit: Unit,
  call: Expr,
  expr: Expr,
  callee: Callee,
  isIndirect: boolean,
): Lead[] {
  switch (callee.kind) {
    case "function": {
      const { target, rivals, tied } = callee.choice;
      if (leavesRepository(callee)) return [unresolved("unbound")];
      const sure = isIndirect ? "inferred" : confidenceOf(unit, expr, callee.reached);
      const guesses = rivals.filter((rival) => !rival.unit.isPrelude);
      return [
        leadTo(target, tied || isDoubtful(target, unit) ? "guess" : sure),
        ...guesses.map((one) => leadTo(one, "guess")),
      ];
    }
    case "holder":
      return [
        leadTo(
          callee.binding,
          isDoubtful(callee.binding, unit) ? "guess" : confidenceOf(unit, expr, callee.reached),
        ),
      ];
    case "constructor": {
      const { binding } = callee.type.space;
      if (!binding) return [unresolved("unknown")];
      const type = leadTo(binding, isIndirect ? "inferred" : "exact");
      const constructs = unit.facts.exprs.op[call] === Op.New || unit.program.family.callableTypes;
      if (!constructs) return type.to >= 0 ? [{ ...type, kind: "REFERENCES" }] : [];
      const through = callee.through
        ? calleeLeads(unit, call, expr, callee.through, isIndirect)
        : [];
      const exact = (lead: Lead) =>
        lead.outcome === "guess" ? lead : { ...lead, outcome: type.outcome };
      return [type, ...through.filter(({ to }) => to >= 0).map(exact)];
    }
    case "value":
      return [failureLead(unit, expr, callee.value)];
  }
}

/** Whether a definition may only stand in for a library's function, which is what `caller` gets. */
function isDoubtful(target: Binding, caller: Unit): boolean {
  const { unit, kind, flags, name, scope } = target;
  const { family } = unit.program;
  if (!family.includes) return false;
  const isElsewhere = OTHER_PLATFORM.test(unit.path) && !OTHER_PLATFORM.test(caller.path);
  const isUnusual = Boolean(flags & Flag.Inactive) || isElsewhere;
  // A macro in capitals imitates no function.
  if (kind === "macro" || kind === "constant") return isUnusual && /[a-z]/.test(name);
  if (kind !== "function") return false;
  if (flags & Flag.Declaration) return true;
  if (!family.systemFunctions?.has(name) || scope.space !== unit.program.global) return false;
  return isUnusual || !scope.space.table.get(name)?.some((one) => includes(caller, one.unit));
}

function referenceLeads(unit: Unit, expr: Expr): Lead[] {
  return optionsOf(referent(unit, expr)).flatMap((value) => {
    if (value.kind === "declared") return definitionLeads(unit, expr, value);
    return isFailure(value) || isOpaque(value) ? [failureLead(unit, expr, value)] : [];
  }).filter(({ outcome }) => outcome !== "outside").map((lead) =>
    lead.to >= 0 ? lead : { ...lead, label: isQualified(unit, expr) ? "." : "" }
  );
}

/** What a name stands for, in the role that the code around it looked it up in. */
function referent(unit: Unit, expr: Expr): Value {
  const role = unit.roles[expr] || Role.Value | Role.Type;
  const value = evaluate(unit, expr, role);
  return isFailure(value) && role !== Role.Any && value.kind !== "unknown"
    ? evaluate(unit, expr, Role.Any)
    : value;
}

function importLeads(unit: Unit, expr: Expr): Lead[] {
  const { op, a } = unit.facts.exprs;
  const { program } = unit;
  if (op[expr] === Op.Module) {
    const path = program.finder.find(unit.strings[a[expr]], unit.path);
    const file = program.fileAt(path);
    if (file !== undefined) {
      return [{ outcome: "exact", to: program.files.firstSymbol(file), label: "" }];
    }
  }
  const value = evaluate(unit, expr, Role.Any);
  if (value.kind === "declared") return definitionLeads(unit, expr, value);
  if (value.kind !== "object" || value.space.isOutside) {
    const lead = failureLead(unit, expr, value);
    return [{ ...lead, label: lead.label || textOf(unit, expr) }];
  }
  const { space } = value;
  if (space.binding) return [leadTo(space.binding, "exact")];
  // A package that is one directory is known by its first file; a wider namespace has no one place.
  const isPackage = space.kind === "module" || space.parent?.path || space.path;
  const first = isPackage ? space.firstUnit : undefined;
  return first && first !== unit ? [{ outcome: "exact", to: first.firstSymbol, label: "" }] : [];
}

function definitionLeads(unit: Unit, expr: Expr, value: Declared): Lead[] {
  const bindings = narrow(value, unit.roles[expr] || Role.Value);
  const [first, ...others] = preferred(bindings, unit);
  const areOverloads = first.category === "function" && others.length > 0 &&
    unit.program.family.overloads;
  return areOverloads
    ? [first, ...others].map((binding) => leadTo(binding, "guess"))
    : [leadTo(first, confidenceOf(unit, expr, value))];
}

/** A prototype refers to its definition, because the two must change together. */
export function linkDeclarations(unit: Unit, emit: Emit): void {
  for (const binding of unit.bindings) {
    if (!(binding.flags & Flag.Declaration) || binding.category !== "function") continue;
    const { scope, name } = binding;
    const all = scope.space?.table.get(name) ?? scope.own?.get(name) ?? [];
    const [body] = preferred(bodiesOf(binding, all), unit);
    if (body === binding) continue;
    const line = unit.facts.symbols.line[binding.symbol];
    emit({
      kind: "REFERENCES",
      outcome: "exact",
      line,
      from: binding.id,
      to: body.id,
      name,
      label: "",
    });
  }
}

function leadTo(binding: Binding, outcome: Outcome): Lead {
  return binding.unit.isPrelude ? unresolved("outside") : { outcome, to: binding.id, label: "" };
}

function unresolved(outcome: Outcome, label = ""): Lead {
  return { outcome, to: NO_TARGET, label };
}

function failureLead(unit: Unit, expr: Expr, value: Value): Lead {
  if (value.kind === "object") {
    return value.static && value.space.name
      ? unresolved("imported", value.space.name)
      : unresolved("outside");
  }
  if (!isFailure(value)) return unresolved("local");
  const mayBeGlobal = value.kind === "unbound" && unit.program.family.looseGlobals &&
    !isQualified(unit, expr);
  return unresolved(mayBeGlobal ? "missing" : value.kind);
}

function confidenceOf(unit: Unit, expr: Expr, { receiver }: Declared): Outcome {
  const holder = receiver && concrete(receiver);
  const isStatic = !holder || holder.kind === "object" && holder.static;
  return isStatic || unit.facts.exprs.op[expr] === Op.Name ? "exact" : "inferred";
}

function isQualified(unit: Unit, expr: Expr): boolean {
  return unit.facts.exprs.op[expr] !== Op.Name;
}

/** The callee as the source spells it, without arguments. */
function textOf(unit: Unit, expr: Expr, parts = MAX_LABEL_PARTS): string {
  const { strings, facts: { exprs: { op, a, b } } } = unit;
  if (parts === 0) return "…";
  switch (op[expr]) {
    case Op.Name:
    case Op.Module:
      return strings[a[expr]];
    case Op.Local:
      return strings[b[expr]];
    case Op.Member:
    case Op.Path:
      if (op[a[expr]] === Op.Global) return strings[b[expr]];
      return `${textOf(unit, a[expr], parts - 1)}.${strings[b[expr]]}`;
    case Op.Call:
    case Op.New:
      return `${textOf(unit, a[expr], parts)}()`;
    case Op.Apply:
    case Op.Otherwise:
      return textOf(unit, a[expr], parts);
    case Op.Self:
      return "this";
    case Op.Super:
      return "super";
    default:
      return "…";
  }
}
