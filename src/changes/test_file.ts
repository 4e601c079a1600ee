/** A test file, and the manifests above it. */
import { Flag } from "../extraction/facts.ts";
import type { View } from "../operations/service.ts";
import { directoriesAbove, joinPath } from "../paths.ts";

export type Project = Pick<View, "root" | "graph" | "sources">;

/** How one file is run. Files with the same directory and `start` share a command. */
export interface Run {
  runner: string;
  directory: string;
  start: string[];
  /** What selects the file. */
  items: string[];
  /** Makes arguments of the items of all files. */
  finish?(items: string[]): string[];
}

export class TestFile {
  readonly path: string;

  constructor(readonly project: Project, readonly file: number) {
    this.path = project.graph.paths[file];
  }

  get text(): string {
    return this.project.sources(this.file).source;
  }

  /** Undefined if there is no such file. */
  read(directory: string, name: string): string | undefined {
    const file = this.project.graph.fileNumber(joinPath(directory, name));
    return file === undefined ? undefined : this.project.sources(file).source;
  }

  has(directory: string, ...names: string[]): boolean {
    return names.some((name) =>
      this.project.graph.fileNumber(joinPath(directory, name)) !== undefined
    );
  }

  /** The directories above it that have one of the files, nearest first. */
  above(...names: string[]): string[] {
    return directoriesAbove(this.path).filter((directory) => this.has(directory, ...names));
  }

  /** Its path, as an argument that no program takes for an option or a file of arguments. */
  from(directory: string): string {
    return relativeTo(directory, this.path).replace(/^(?=[-@+])/, "./");
  }

  /** The names of its top-level definitions of one kind. */
  names(kind: string): string[] {
    const { graph } = this.project;
    return graph.symbolsIn(this.file).filter((symbol) =>
      graph.kindOf(symbol) === kind && graph.has(symbol, Flag.Test) &&
      /module|namespace/.test(graph.kindOf(graph.tables.symbols.parent[symbol]))
    ).map((symbol) => graph.nameOf(symbol));
  }
}

export function relativeTo(directory: string, path: string): string {
  return directory ? path.slice(directory.length + 1) : path;
}
