/** What a file's place says about it: whether it is a test, an entry point, and of which service. */
import { Flag, KINDS } from "../extraction/facts.ts";
import { directoriesAbove, directoryOf, nameOf, withoutExtension } from "../paths.ts";
import type { SnapshotDraft } from "./build.ts";
import { EDGE_KINDS, isSure, OUTCOMES } from "./edges.ts";

const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|testdata|[^/]+\.(Unit|Integration)?Tests?)\//;
const TEST_FILE =
  /(^|\/)(test_[^/]*|conftest\.py|tests?\.(rs|py)|[^/]*([._](test|spec|unittest)|[a-z]Tests?)\.\w+)$/;

export function isTestPath(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_FILE.test(path);
}

const ENTRY_FILE =
  /(^|\/)(__main__|main|app|server|wsgi|asgi|manage|cli|entrypoint|run|start)\.py$/;
const CALLS = EDGE_KINDS.indexOf("CALLS");

/**
 * The languages mark `main` and route handlers. This adds the functions that a script calls at its
 * top level, and those in a file named as an entry that no other code uses.
 */
export function markEntryPoints({ symbols, edges, files }: SnapshotDraft): void {
  const { flags, kind, parent, file } = symbols;
  const used = new Uint8Array(kind.length);
  const isTopFunction = (symbol: number) =>
    KINDS[kind[symbol]] === "function" && KINDS[kind[parent[symbol]]] === "module";
  for (let row = 0; row < edges.kind.length; row++) {
    const [from, to] = [edges.from[row], edges.to[row] - 1];
    if (!isSure({ outcome: OUTCOMES[edges.outcome[row]] }) || flags[from] & Flag.Test) continue;
    used[to] = 1;
    const isScript = flags[from] & Flag.Entry && KINDS[kind[from]] === "module";
    if (isScript && edges.kind[row] === CALLS && parent[to] === from && isTopFunction(to)) {
      flags[to] |= Flag.Entry;
    }
  }
  const isEntryFile = files.path.map((path) => ENTRY_FILE.test(path));
  for (let symbol = 0; symbol < kind.length; symbol++) {
    const isUnused = !used[symbol] && !(flags[symbol] & Flag.Private);
    if (isEntryFile[file[symbol]] && isUnused && isTopFunction(symbol)) flags[symbol] |= Flag.Entry;
    if (flags[symbol] & Flag.Test) flags[symbol] &= ~Flag.Entry;
  }
}

const MANIFEST =
  /^(package\.json|deno\.jsonc?|pyproject\.toml|setup\.py|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|.*\.(csproj|gemspec))$/;
const ANCHOR =
  /^(services?|workers?|jobs?|handlers?|routes|routers|models|repositories|clients|connectors|adapters|core|domain|controllers|api|grpc|rpc|events|tasks|commands|queries)$/;

/** Each file's service: its package where there are several, and otherwise a guess from its path. */
export function servicesOf(paths: readonly string[]): string[] {
  const packages = new Set(
    paths.filter((path) => MANIFEST.test(nameOf(path)) && !isTestPath(path)).map(directoryOf),
  );
  return paths.map((path) => {
    if (isTestPath(path)) return "test";
    const owner = packages.size > 1 &&
      directoriesAbove(path).find((directory) => packages.has(directory));
    return (owner ? nameOf(owner) : serviceByPath(path)).toLowerCase();
  });
}

function serviceByPath(path: string): string {
  const folders = path.split("/").slice(0, -1);
  const anchor = folders.findIndex((folder) => ANCHOR.test(folder.toLowerCase()));
  if (anchor >= 0) return folders[anchor + 1] ?? folders[anchor];
  return folders.find((folder) => !/^(src|lib|pkg)$/.test(folder)) ??
    withoutExtension(nameOf(path));
}
