/** Finds modules as TypeScript and Node do: relative paths, tsconfig paths, and workspace packages. */
import { parse } from "jsonc-parser";
import { directoriesAbove, directoryOf, joinPath, nameOf, nearest } from "../../paths.ts";
import type { ModuleFinder, Project } from "../language.ts";

const ENDINGS = [".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts"];
const EMITTED = /\.(d\.)?[cm]?[jt]sx?$/;
const BUILD_FOLDER = /(^|\/)(dist|lib|build|out)(\/(esm?|cjs|types|dev|prod|src))*\//;
const CONFIG_DIRECTORY = "${configDir}/";
const MAX_EXTENDS = 8;

type Json = Record<string, unknown>;

/** Patterns with at most one `*`, and the directory that their targets are relative to. */
interface PathMap {
  base: string;
  patterns: Json;
}

export function javascriptModules(project: Project): ModuleFinder {
  const manifests = new Map<string, Json>();
  function manifest(path: string): Json {
    if (!manifests.has(path)) manifests.set(path, asJson(parse(project.read(path) ?? "")));
    return manifests.get(path)!;
  }
  const packages = Map.groupBy(
    project.paths.filter((path) => /^(package|deno)\.jsonc?$/.test(nameOf(path))),
    (path) => manifest(path).name,
  );

  function fileAt(path: string): string | undefined {
    // `./a.js` names what `a.ts` compiles to.
    const source = path.replace(/\.([cm]?)js(x?)$/, ".$1ts$2");
    const stems = [path, joinPath(path, "index")];
    return [path, source, `${source}x`, source.replace(/\.ts$/, ".d.ts")]
      .concat(stems.flatMap((stem) => ENDINGS.map((ending) => stem + ending)))
      .find(project.hasFile);
  }

  /** A package's entry is often built, so its source is looked for too. */
  function entryAt(directory: string, target: string): string | undefined {
    const stem = target.replace(EMITTED, "");
    return [target, stem.replace(BUILD_FOLDER, "$1src/"), stem.replace(BUILD_FOLDER, "$1")]
      .map((path) => fileAt(joinPath(directory, path))).find(Boolean) ??
      compiledFrom(directory, stem);
  }

  /** The source of a file in the `outDir` that the directory's tsconfig names. */
  function compiledFrom(directory: string, stem: string): string | undefined {
    const config = joinPath(directory, "tsconfig.json");
    if (!project.hasFile(config)) return undefined;
    const { outDir, rootDir = "src" } = asJson(manifest(config).compilerOptions);
    if (typeof outDir !== "string" || typeof rootDir !== "string") return undefined;
    const [output, path] = [`${joinPath(outDir)}/`, joinPath(stem)];
    if (!path.startsWith(output)) return undefined;
    return fileAt(joinPath(directory, rootDir, path.slice(output.length)));
  }

  function mapped({ base, patterns }: PathMap, specifier: string): string | undefined {
    return targetsOf(patterns, specifier).map((target) => entryAt(base, target)).find(Boolean);
  }

  function inPackage(directory: string, subpath: string, json: Json): string | undefined {
    const { exports } = json;
    const hasSubpaths = Object.keys(asJson(exports)).some((key) => key.startsWith("."));
    const patterns = hasSubpaths ? asJson(exports) : { ".": exports };
    const targets = subpath === "."
      ? [json.source, json.module, json.main, json.types, "index", "src/index"]
      : [subpath, joinPath("src", subpath)];
    return mapped({ base: directory, patterns }, subpath) ??
      targets.flatMap(leaves).map((target) => entryAt(directory, target)).find(Boolean);
  }

  /** `baseUrl` and `paths`, each from the nearest file in the `extends` chain that sets it. */
  function compilerOptions(path: string, depth = 0): { baseUrl?: string; paths?: PathMap } {
    const json = manifest(path);
    const directory = directoryOf(path);
    const parents = depth < MAX_EXTENDS ? leaves(json.extends) : [];
    const references = depth === 0 && Array.isArray(json.references)
      ? json.references.flatMap((reference) => leaves(asJson(reference).path))
        .filter((target) => /^(\.\/)?[^/]+\.json$/.test(target))
      : [];
    const options = Object.assign(
      {},
      ...[...references, ...parents].map((parent) => {
        const [owner, rest] = splitPackage(parent);
        const base = parent.startsWith(".")
          ? directory
          : directoryOf(packages.get(owner)?.[0] ?? "");
        const stem = joinPath(base, parent.startsWith(".") ? parent : rest);
        const file = [stem, `${stem}.json`, joinPath(stem, "tsconfig.json")].find(project.hasFile);
        return file ? compilerOptions(file, depth + 1) : {};
      }),
    );
    const { baseUrl, paths } = asJson(json.compilerOptions);
    if (typeof baseUrl === "string") options.baseUrl = joinPath(directory, baseUrl);
    if (paths) options.paths = { base: directory, patterns: asJson(paths) };
    return options;
  }

  function bare(specifier: string, from: string): string | undefined {
    const above = directoriesAbove(from);
    const near = (...names: string[]) =>
      above.flatMap((directory) => names.map((name) => joinPath(directory, name)))
        .filter(project.hasFile);
    for (const config of near("tsconfig.json", "jsconfig.json")) {
      const { baseUrl, paths } = compilerOptions(config);
      const aliased = (target: string) =>
        target.startsWith(CONFIG_DIRECTORY)
          ? entryAt(directoryOf(config), target.slice(CONFIG_DIRECTORY.length))
          : entryAt(baseUrl ?? paths!.base, target);
      const found = paths && targetsOf(paths.patterns, specifier).map(aliased).find(Boolean) ||
        baseUrl !== undefined && fileAt(joinPath(baseUrl, specifier));
      if (found) return found;
    }
    for (const path of near("package.json", "deno.json", "deno.jsonc")) {
      const patterns = asJson(manifest(path).imports);
      const found = mapped({ base: directoryOf(path), patterns }, specifier);
      if (found) return found;
    }
    const [name, subpath] = splitPackage(specifier);
    const users = near("package.json");
    // Bundlers are configured in code, which is not read, but by convention `@/` is `src/`.
    if (name.startsWith("@/")) {
      return fileAt(joinPath(directoryOf(users[0] ?? ""), "src", specifier.slice(2)));
    }
    const owner = users.map((user) => linkedPackage(user, name)).find(Boolean) ??
      nearest(packages.get(name) ?? [], from);
    return owner && inPackage(directoryOf(owner), subpath, manifest(owner));
  }

  /** The manifest of a dependency that is given as a path, or as a workspace of another name. */
  function linkedPackage(user: string, name: string): string | undefined {
    const { dependencies, devDependencies } = manifest(user);
    const [version = ""] = leaves(asJson(dependencies)[name] ?? asJson(devDependencies)[name]);
    const path = /^(?:file:|link:|portal:|workspace:(?=\.))(.+)/.exec(version)?.[1];
    if (path) return [joinPath(directoryOf(user), path, "package.json")].find(project.hasFile);
    const other = /^workspace:(.+)@/.exec(version)?.[1];
    return other && nearest(packages.get(other) ?? [], user);
  }

  const found = new Map<string, string | undefined>();
  return {
    find(specifier, from) {
      const directory = directoryOf(from);
      const key = `${directory}\0${specifier}`;
      if (!found.has(key)) {
        const path = joinPath(directory, specifier.replace(/\?.*/, ""));
        const relative = () =>
          fileAt(/(^|\/)\.{0,2}$/.test(specifier) ? joinPath(path, "index") : path) ??
            (project.hasFile(joinPath(path, "package.json"))
              ? inPackage(path, ".", manifest(joinPath(path, "package.json")))
              : undefined);
        found.set(key, specifier.startsWith(".") ? relative() : bare(specifier, from));
      }
      return found.get(key);
    },
  };
}

/** `@scope/name/sub` gives `@scope/name` and `./sub`. */
function splitPackage(specifier: string): [string, string] {
  const [name] = /^(@[^/]*\/)?[^/]*/.exec(specifier)!;
  return [name, `.${specifier.slice(name.length)}`];
}

/** The targets of the patterns that match, the longest prefix first. */
function targetsOf(patterns: Json, specifier: string): string[] {
  if (Object.hasOwn(patterns, specifier)) return leaves(patterns[specifier]);
  return Object.entries(patterns)
    .map(([pattern, target]) => {
      const isPrefix = pattern.endsWith("/");
      const targets = leaves(target).map((one) => isPrefix ? `${one}*` : one);
      return { parts: (isPrefix ? `${pattern}*` : pattern).split("*"), targets };
    })
    .filter(({ parts }) =>
      parts.length === 2 && specifier.startsWith(parts[0]) && specifier.endsWith(parts[1])
    )
    .sort((a, b) => b.parts[0].length - a.parts[0].length)
    .flatMap(({ parts: [prefix, suffix], targets }) => {
      const middle = specifier.slice(prefix.length, specifier.length - suffix.length);
      return targets.map((target) => target.split("*").join(middle));
    });
}

/** Every string in a value, whatever conditions it is nested under; declaration files last. */
function leaves(value: unknown): string[] {
  if (typeof value === "string") return [value];
  const isDeclaration = (target: string) => Number(/\.d\.[cm]?ts$/.test(target));
  return Object.values(asJson(value)).flatMap(leaves)
    .sort((a, b) => isDeclaration(a) - isDeclaration(b));
}

function asJson(value: unknown): Json {
  return typeof value === "object" && value !== null ? value as Json : {};
}
