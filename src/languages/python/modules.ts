/** Finds Python modules without running anything: from the layout of packages. */
import { directoriesAbove, directoryOf, joinPath, nameOf, sharedDepth } from "../../paths.ts";
import type { ModuleFinder, Project } from "../language.ts";
import { CONFTEST } from "./specifiers.ts";

export function pythonModules(project: Project): ModuleFinder {
  const sources = project.paths.filter((path) => /\.py[iw]?$/.test(path));
  const sourceDirectories = new Set(sources.flatMap(directoriesAbove));
  const isPackage = (directory: string) => project.hasFile(joinPath(directory, "__init__.py"));
  const topPackages = Map.groupBy(
    [...sourceDirectories].filter((directory) =>
      directory &&
      (isPackage(directory)
        ? !directoriesAbove(directory).some(isPackage)
        : nameOf(directoryOf(directory)) === "src")
    ),
    nameOf,
  );

  const fileAt = (stem: string) =>
    [joinPath(stem, "__init__.py"), `${stem}.py`, joinPath(stem, "__init__.pyi"), `${stem}.pyi`]
      .find(project.hasFile);
  const moduleAt = (stem: string) =>
    fileAt(stem) ?? (sourceDirectories.has(stem) ? stem || "." : undefined);

  function absolute(parts: string[], from: string): string | undefined {
    // A script's folder is on the path, and so is any folder that holds a top-level package.
    const roots = [
      ...directoriesAbove(from).filter((directory) => !directory || !isPackage(directory)),
      "src",
      ...(topPackages.get(parts[0]) ?? []).map(directoryOf)
        .sort((a, b) => sharedDepth(`${b}/`, from) - sharedDepth(`${a}/`, from)),
    ];
    const stems = roots.map((root) => joinPath(root, ...parts));
    // A module that imports its own name means the library that it is named after.
    const others = stems.filter((stem) => parts.length > 1 || `${stem}.py` !== from);
    return others.map(fileAt).find(Boolean) ?? others.map(moduleAt).find(Boolean);
  }

  return {
    find(specifier, from) {
      if (specifier.startsWith(CONFTEST)) {
        return directoriesAbove(from).map((directory) => joinPath(directory, "conftest.py"))
          .filter(project.hasFile)[Number(specifier.slice(CONFTEST.length))];
      }
      const dots = specifier.search(/[^.]|$/);
      const parts = specifier.slice(dots).split(".").filter(Boolean);
      if (dots === 0) return absolute(parts, from);
      const base = directoriesAbove(from)[dots - 1];
      return base === undefined ? undefined : moduleAt(joinPath(base, ...parts));
    },
    child(path, name) {
      const isInit = nameOf(path).startsWith("__init__.");
      if (!isInit && project.hasFile(path)) return undefined;
      return moduleAt(joinPath(isInit ? directoryOf(path) : path, name));
    },
  };
}
