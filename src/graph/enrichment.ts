/** What a file's place says about it: whether it is a test, an entry point, and of which service. */
import { Flag, type Kind, KINDS } from "../extraction/facts.ts";
import { directoriesAbove, directoryOf, nameOf, withoutExtension } from "../paths.ts";
import type { SnapshotDraft } from "./build.ts";
import { EDGE_KINDS, isSure, OUTCOMES } from "./edges.ts";

const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|testdata|[^/]+\.(Unit|Integration)?Tests?)\//;
const TEST_FILE =
  /(^|\/)(test_[^/]*|conftest\.py|tests?\.(rs|py)|[^/]*([._](test|spec|unittest)|[a-z]Tests?)\.\w+)$/;

/** Whether a file among the tests only supports them, so that running it runs nothing. */
export function isTestSupport(path: string): boolean {
  const isNamedByConvention = /\.(py|go|rb|java)$/.test(path);
  return nameOf(path) === "conftest.py" || isNamedByConvention && !TEST_FILE.test(path);
}

export function isTestPath(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_FILE.test(path);
}

const ENTRY_FILE =
  /(^|\/)(__main__|main|app|server|wsgi|asgi|manage|cli|entrypoint|run|start)\.py$/;
const CALLS = EDGE_KINDS.indexOf("CALLS");

/** The text of a call that registers a handler, such as `router.get` or `http.HandleFunc`. */
const REGISTRATION =
  /(^|\.)(HandleFunc|Map(Get|Post|Put|Patch|Delete)|add_url_rule|add_route|GET|POST|PUT|PATCH|DELETE|(app|api|server|\w*[rR]out(er|es|ing))\.(get|post|put|patch|delete|all))$/;

/**
 * The languages mark `main` and annotated handlers. This adds the functions that are registered as
 * handlers, a controller's public methods, what a script calls at its top level, and the functions
 * that nothing uses in a file named as an entry.
 */
export function markEntryPoints({ symbols, edges, files, words }: SnapshotDraft): void {
  const { flags, kind, name, parent, file } = symbols;
  const used = new Uint8Array(kind.length);
  const is = (symbol: number, wanted: Kind) => KINDS[kind[symbol]] === wanted;
  const isTopFunction = (symbol: number) => is(symbol, "function") && is(parent[symbol], "module");
  const registers = words.text.map((word) => REGISTRATION.test(word));
  let registration = -1;
  for (let row = 0; row < edges.kind.length; row++) {
    const [from, to] = [edges.from[row], edges.to[row] - 1];
    const isCall = edges.kind[row] === CALLS;
    if (isCall && (registers[edges.label[row]] || registers[edges.name[row]])) registration = row;
    if (!isSure({ outcome: OUTCOMES[edges.outcome[row]] }) || flags[from] & Flag.Test) continue;
    used[to] = 1;
    const isEntry = isCall
      ? flags[from] & Flag.Entry && parent[to] === from && isTopFunction(to)
      : edges.from[registration] === from && edges.line[registration] === edges.line[row] &&
        (is(to, "function") || is(to, "method"));
    if (isEntry) flags[to] |= Flag.Entry;
  }
  const isEntryFile = files.path.map((path) => ENTRY_FILE.test(path));
  for (let symbol = 0; symbol < kind.length; symbol++) {
    const isAction = is(symbol, "method") && /.Controller$/.test(name[parent[symbol]]);
    const isOffered = isAction || isEntryFile[file[symbol]] && isTopFunction(symbol);
    if (isOffered && !used[symbol] && !(flags[symbol] & Flag.Private)) flags[symbol] |= Flag.Entry;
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
