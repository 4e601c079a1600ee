/** Builds the module tree from `mod` declarations, and finds the crates of a Cargo workspace. */
import { parse } from "smol-toml";
import {
  directoriesAbove,
  directoryOf,
  joinPath,
  nameOf,
  nearest,
  withoutExtension,
} from "../../paths.ts";
import type { ModuleFinder, Project } from "../language.ts";
import { AT_PATH, DECLARED } from "./specifiers.ts";

const CRATE_ROOT = /(^|\/)((mod|lib|main|build)|(tests|examples|benches|bin)\/[^/]+)\.rs$/;

type Dependencies = Record<string, { package?: string }>;

interface Manifest {
  package?: { name?: string };
  lib?: { name?: string; path?: string };
  dependencies?: Dependencies;
  "dev-dependencies"?: Dependencies;
  workspace?: { dependencies?: Dependencies };
}

export function rustModules(project: Project): ModuleFinder {
  const manifests = new Map(
    project.paths.filter((path) => nameOf(path) === "Cargo.toml")
      .map((path) => [directoryOf(path), readManifest(project.read(path))]),
  );
  const renames = new Map([...manifests].map(([directory, one]) => [directory, renamesIn(one)]));
  const libraries = new Map<string, string[]>();
  for (const [directory, manifest] of manifests) {
    const name = crateName(manifest.lib?.name ?? manifest.package?.name);
    const root = joinPath(directory, String(manifest.lib?.path ?? "src/lib.rs"));
    if (project.hasFile(root)) libraries.set(name, [...libraries.get(name) ?? [], root]);
  }

  function declared(specifier: string, from: string): string | undefined {
    if (specifier.startsWith(AT_PATH)) {
      return [joinPath(directoryOf(from), specifier.slice(AT_PATH.length))].find(project.hasFile);
    }
    if (!specifier.startsWith(DECLARED)) return undefined;
    const bases = [withoutExtension(from), directoryOf(from)];
    if (/^(mod|lib|main)\.rs$/.test(nameOf(from))) bases.reverse();
    return bases.map((base) => joinPath(base, specifier.slice(DECLARED.length)))
      .flatMap((stem) => [`${stem}.rs`, `${stem}/mod.rs`])
      .find((path) => path !== from && project.hasFile(path));
  }

  const parents = new Map<string, string>();
  for (const path of project.paths.filter((path) => path.endsWith(".rs"))) {
    for (const specifier of project.specifiers(path)) {
      const child = declared(specifier, path);
      if (child && !parents.has(child)) parents.set(child, path);
    }
  }

  function crateRoot(path: string): string {
    const chain = new Set([path]);
    for (const link of chain) if (parents.has(link)) chain.add(path = parents.get(link)!);
    if (CRATE_ROOT.test(path) && nameOf(path) !== "mod.rs") return path;
    // No `mod` was found for the file, perhaps because a macro makes it.
    return directoriesAbove(path).flatMap((directory) =>
      ["lib.rs", "main.rs"].map((name) => joinPath(directory, name))
    )
      .find(project.hasFile) ?? path;
  }

  return {
    find: (specifier, from) =>
      specifier === "crate"
        ? crateRoot(from)
        : specifier === "super"
        ? parents.get(from)
        : declared(specifier, from),
    global(name, from) {
      const renamed = directoriesAbove(from).map((directory) => renames.get(directory)?.get(name));
      return nearest(libraries.get(renamed.find(Boolean) ?? name) ?? [], from);
    },
  };
}

/** The crates that a manifest gives another name, by that name. */
function renamesIn(manifest: Manifest): Map<string, string> {
  const all = {
    ...manifest.workspace?.dependencies,
    ...manifest["dev-dependencies"],
    ...manifest.dependencies,
  };
  return new Map(
    Object.entries(all).filter(([, dependency]) => dependency.package)
      .map(([name, dependency]) => [crateName(name), crateName(dependency.package)]),
  );
}

function crateName(name: unknown): string {
  return String(name).replaceAll("-", "_");
}

function readManifest(text = ""): Manifest {
  try {
    return parse(text) as Manifest;
  } catch {
    // A manifest in the middle of an edit names no crate; its files still link among themselves.
    return {};
  }
}
