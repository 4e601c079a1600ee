import { directoryOf, joinPath, nameOf, nearest } from "../../paths.ts";
import type { Language, ModuleFinder, Project } from "../language.ts";
import { definitionRules } from "./definitions.ts";
import { expressionRules } from "./rules.ts";

const PRELUDE = `
type slice[T any] struct { _key int; _item T }
type table[K any, V any] struct { _key K; _item V }
type channel[T any] struct { _key T; _item T }
type Pointer[T any] struct {}
func (p Pointer[T]) Load() T
type string struct {}
type int struct {}
type error interface { Error() string }
func append[T any](list T, items ...any) T
func OnceValue[T any](f func() T) func() T
func len(value any) int
func panic(value any)
`;

export const go: Language = {
  name: "go",
  grammar: "go",
  endings: [".go"],
  family: {
    name: "go",
    prelude: { grammar: "go", text: PRELUDE },
    modules: goModules,
    sharedNamespace: (path) => packageKey(directoryOf(path)),
    structuralInterfaces: true,
    embedding: true,
  },
  rules: { ...definitionRules, ...expressionRules },
};

/** Never empty, so that the root's package is not taken for the global namespace. */
function packageKey(directory: string): string {
  return `./${directory}`;
}

/** An import path is a module's path from its go.mod, followed by a directory. */
function goModules(project: Project): ModuleFinder {
  const modules = Map.groupBy(
    project.paths.filter((path) => nameOf(path) === "go.mod"),
    (path) => /^\s*module\s+"?([^\s"]+)/m.exec(project.read(path) ?? "")?.[1],
  );
  const packages = new Set(project.paths.filter((path) => path.endsWith(".go")).map(directoryOf));
  return {
    find(specifier, from) {
      const parts = specifier.split("/");
      const candidates = [];
      for (let length = parts.length; length > 0; length--) {
        const manifest = nearest(modules.get(parts.slice(0, length).join("/")) ?? [], from);
        if (manifest) candidates.push(joinPath(directoryOf(manifest), ...parts.slice(length)));
      }
      candidates.push(joinPath("vendor", specifier));
      // The standard library's own module has no prefix, and a GOPATH project has no go.mod.
      const standard = modules.get("std")?.[0];
      if (standard) candidates.push(joinPath(directoryOf(standard), specifier));
      if (modules.size === 0 && parts.length > 3) candidates.push(parts.slice(3).join("/"));
      const found = candidates.find((directory) => packages.has(directory));
      return found === undefined ? undefined : packageKey(found);
    },
  };
}
