/** Finds packages: an import path is a module's path from its go.mod, followed by a directory. */
import { directoriesAbove, directoryOf, joinPath, nameOf, nearest } from "../../paths.ts";
import type { ModuleFinder, Project } from "../language.ts";

const MODULE = /^\s*module\s+"?([^\s"]+)/m;
const LOCAL_REPLACEMENT = /^\s*(?:replace\s+)?(\S+)(?:[ \t]+v\S+)?\s*=>\s*(\.\S*)/gm;

/** Never empty, so that the root's package is not taken for the global namespace. */
export function packageKey(directory: string): string {
  return `./${directory}`;
}

export function goModules(project: Project): ModuleFinder {
  const manifests = project.paths.filter((path) => nameOf(path) === "go.mod");
  const modules = Map.groupBy(manifests, (path) => MODULE.exec(project.read(path) ?? "")?.[1]);
  const replacements = new Map(manifests.map((path) => {
    const directory = directoryOf(path);
    const lines = [...(project.read(path) ?? "").matchAll(LOCAL_REPLACEMENT)];
    return [directory, new Map(lines.map(([, name, to]) => [name, joinPath(directory, to)]))];
  }));
  const packages = new Set(project.paths.filter((path) => path.endsWith(".go")).map(directoryOf));
  return {
    find(specifier, from) {
      const above = directoriesAbove(from);
      const replaced = above.map((directory) => replacements.get(directory)).find(Boolean);
      const parts = specifier.split("/");
      const candidates = [];
      for (let length = parts.length; length > 0; length--) {
        const name = parts.slice(0, length).join("/");
        const manifest = nearest(modules.get(name) ?? [], from);
        const root = replaced?.get(name) ?? (manifest && directoryOf(manifest));
        if (root !== undefined) candidates.push(joinPath(root, ...parts.slice(length)));
      }
      candidates.push(...above.map((directory) => joinPath(directory, "vendor", specifier)));
      // The standard library's own module has no prefix, and a GOPATH project has no go.mod.
      const standard = modules.get("std")?.[0];
      if (standard) candidates.push(joinPath(directoryOf(standard), specifier));
      if (modules.size === 0 && parts.length > 3) candidates.push(parts.slice(3).join("/"));
      const found = candidates.find((directory) => packages.has(directory));
      return found === undefined ? undefined : packageKey(found);
    },
  };
}
