/** Links the facts of all files: each use of a name becomes an edge, resolved or not. */
import type { Facts } from "../extraction/facts.ts";
import type { Edge } from "../graph/edges.ts";
import type { Family, Project } from "../languages/language.ts";
import { directoriesAbove } from "../paths.ts";
import { declareProgram } from "./declare.ts";
import { linkHierarchy } from "./hierarchy.ts";
import { Program, Unit } from "./program.ts";
import { linkSites } from "./sites.ts";
import { linkVariants } from "./variants.ts";

export interface LinkedFile {
  path: string;
  family: Family | undefined;
  facts: Facts;
  /** The number of its module; its other symbols follow. */
  firstSymbol: number;
}

export interface Sources {
  files: readonly LinkedFile[];
  preludes: ReadonlyMap<Family, Facts>;
  readManifest: (path: string) => string | undefined;
}

/** Equal sources give equal edges in the same order. */
export function link({ files, preludes, readManifest }: Sources, emit: (edge: Edge) => void): void {
  const paths = files.map(({ path }) => path);
  const known = new Set(paths);
  const directories = new Set(paths.flatMap(directoriesAbove));
  for (const [family, prelude] of preludes) {
    const units = new Map<string, Unit>();
    const project: Project = {
      paths,
      hasFile: (path) => known.has(path),
      hasDirectory: (path) => directories.has(path),
      read: (path) => known.has(path) ? readManifest(path) : undefined,
      specifiers: (path) => {
        const unit = units.get(path);
        return unit?.moduleExprs().map((expr) => unit.strings[unit.facts.exprs.a[expr]]) ?? [];
      },
    };
    const program = new Program(family, project, units);
    program.prelude = new Unit(program, "", prelude, -1, -1);
    files.forEach((file, number) => {
      if (file.family !== family) return;
      units.set(file.path, new Unit(program, file.path, file.facts, number, file.firstSymbol));
    });
    declareProgram(program);
    for (const unit of units.values()) linkSites(unit, emit);
    linkHierarchy(program, emit);
    linkVariants(program, emit);
  }
}
