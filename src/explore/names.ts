/** Finds what a name in a question stands for. Unlike a command's argument, it may be ambiguous. */
import { categoryOf, Flag } from "../extraction/facts.ts";
import { isSure } from "../graph/edges.ts";
import { withoutSuffix } from "../graph/ids.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import type { View } from "../operations/service.ts";
import { isAside, lengthOf } from "../retrieval/symbols.ts";
import { phrasePattern, spellingsOf } from "./patterns.ts";

const MAX_FILES_READ = 30;

/** The definitions of `name`, `Type.name`, `package::name` or an id, the likeliest first. */
export function definitionsOf(view: View, typed: string): number[] {
  const { graph } = view;
  const qualifiers = partsOf(typed.normalize());
  const name = qualifiers.pop()!;
  const all =
    [name, name.replace(/[?!]$/, "")].flatMap(spellingsOf).map((one) =>
      graph.named(one).filter((symbol) => graph.kindOf(symbol) !== "module")
    ).find(({ length }) => length) ?? [];
  if (qualifiers.length === 0) return inOrder(graph, all);
  const ownersOf = (symbol: number) => partsOf(graph.idOf(symbol).normalize()).slice(0, -1);
  const ending = `.${qualifiers.join(".")}`;
  const ownerPath = (symbol: number) => `.${ownersOf(symbol).join(".")}`;
  const found = [
    (symbol: number) => typed.includes("~") && graph.idOf(symbol) === typed,
    (symbol: number) => ownerPath(symbol).endsWith(ending),
    isInheritedBy(graph, qualifiers.at(-1)!),
    // A package often offers what its inner modules define.
    (symbol: number) => isSubsequence(qualifiers, ownersOf(symbol)),
  ].values().map((keep) => all.filter(keep)).find(({ length }) => length);
  // A variable is often named after its type, so `reply.send` is Reply's before it is a test's stub.
  if (found?.every((symbol) => isAside(graph, symbol))) {
    found.push(
      ...all.filter((symbol) =>
        !isAside(graph, symbol) && ownerPath(symbol).toLowerCase().endsWith(ending.toLowerCase()) &&
        /^\p{Ll}/u.test(qualifiers.at(-1)!)
      ),
    );
  }
  return inOrder(graph, found ?? (all.length ? targetsOf(view, typed, name) : []));
}

/** What `app.route` leads to where it is written so, with a variable before the dot. */
function targetsOf({ graph, sources }: View, typed: string, name: string): number[] {
  const pattern = phrasePattern(typed);
  const files = new Set(
    graph.filesWithWords(pattern.words).filter((file) => graph.isSource(file)).slice(
      0,
      MAX_FILES_READ,
    ),
  );
  const uses = files.size === 0
    ? []
    : graph.edgesNamed(name).filter((edge) =>
      isSure(edge) && files.has(edge.file) &&
      pattern.indexIn(sources(edge.file).text(edge.line)) >= 0
    );
  return [...new Set(uses.map(({ to }) => to))];
}

/** Where a name stands for a type, its constructors are not what is meant. */
export function withoutConstructors(graph: Snapshot, found: readonly number[]): number[] {
  const isType = categoryOf(graph.kindOf(found[0])) === "type";
  return found.filter((symbol) => !isType || graph.kindOf(symbol) !== "constructor");
}

export function partsOf(name: string): string[] {
  return withoutSuffix(name).split(/::|\.|->|(?<=\w)#/);
}

function isInheritedBy(graph: Snapshot, type: string): (member: number) => boolean {
  const names = new Set(withBases(graph, graph.named(type)).map((base) => graph.nameOf(base)));
  return (member) => names.has(partsOf(graph.idOf(member)).at(-2)!);
}

/** The types, then what they extend or implement, nearest first. */
export function withBases(graph: Snapshot, types: readonly number[]): number[] {
  const bases = new Set(types);
  for (const one of bases) {
    if (categoryOf(graph.kindOf(one)) !== "type") continue;
    for (const edge of graph.edgesFrom(one)) {
      if (isSure(edge) && /^(INHERITS|IMPLEMENTS)$/.test(edge.kind)) bases.add(edge.to);
    }
  }
  return [...bases];
}

export function isSubsequence(wanted: readonly string[], parts: readonly string[]): boolean {
  return parts.reduce((next, part) => next + +(part === wanted[next]), 0) === wanted.length;
}

/** The product's own come first, bodies before prototypes, types before values, then by use. */
function inOrder(graph: Snapshot, symbols: readonly number[]): number[] {
  if (symbols.length < 2) return [...symbols];
  return symbols.map((symbol) => {
    const kind = graph.kindOf(symbol);
    const standing = 8 * +isAside(graph, symbol) + 4 * +graph.has(symbol, Flag.Declaration) +
      2 * +(categoryOf(kind) === "value" || kind === "constructor") +
      +graph.has(symbol, Flag.Inactive);
    const uses = graph.rowsTo(symbol).length;
    return { symbol, standing, weight: Math.log1p(uses) + Math.log(lengthOf(graph, symbol)) / 2 };
  }).sort((a, b) => a.standing - b.standing || b.weight - a.weight).map(({ symbol }) => symbol);
}
