/** What a file's place says about it: whether it is a test, an entry point, and of which service. */
import { Flag } from "../extraction/facts.ts";
import { directoriesAbove, directoryOf, nameOf, withoutExtension } from "../paths.ts";
import { EDGE_KINDS, isSure, OUTCOMES } from "./edges.ts";
import type { Snapshot } from "./snapshot.ts";

const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|testdata|[^/]+\.(Unit|Integration)?Tests?)\//;
const TEST_FILE =
  /(^|\/)(test_[^/]*|conftest\.py|tests?\.(rs|py)|[^/]*[._](test|spec|unittest)\.\w+|[^/]*[a-z]Tests?\.(?![cm]?[jt]sx?$)\w+)$/;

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
/** How many uses of names may stand between a registration and its handler. */
const MAX_HANDLERS = 30;
const CALLS = EDGE_KINDS.indexOf("CALLS");

/** The text of a call that registers a handler, such as `router.get` or `http.HandleFunc`. */
const REGISTRATION =
  /(^|\.)(HandleFunc|Map(Get|Post|Put|Patch|Delete)|add_url_rule|add_route|GET|POST|PUT|PATCH|DELETE|(app|api|server|\w*[rR]out(er|es|ing))\.(get|post|put|patch|delete|all))$/;

/**
 * The languages mark `main` and annotated handlers. This adds the functions that are registered as
 * handlers, a controller's public methods, what a script calls at its top level, and the functions
 * that nothing uses in a file named as an entry.
 */
export function isEntryPoint(graph: Snapshot, symbol: number): boolean {
  const { flags, parent, file } = graph.tables.symbols;
  if (flags[symbol] & Flag.Test) return false;
  if (flags[symbol] & Flag.Entry) return true;
  const kind = graph.kindOf(symbol);
  if (kind !== "function" && kind !== "method") return false;
  const isTopFunction = kind === "function" && graph.kindOf(parent[symbol]) === "module";
  const { edges } = graph.layer;
  let isUsed = false;
  for (const row of graph.rowsTo(symbol)) {
    const from = edges.from[row] - 1;
    if (!isSure({ outcome: OUTCOMES[edges.outcome[row]] }) || flags[from] & Flag.Test) continue;
    isUsed = true;
    const isEntry = edges.kind[row] === CALLS
      ? flags[from] & Flag.Entry && parent[symbol] === from && isTopFunction
      : followsRegistration(graph, row);
    if (isEntry) return true;
  }
  if (isUsed || flags[symbol] & Flag.Private) return false;
  return kind === "method"
    ? /.Controller$/.test(graph.nameOf(parent[symbol])) &&
      /controller/i.test(graph.paths[file[symbol]])
    : isTopFunction && ENTRY_FILE.test(graph.paths[file[symbol]]);
}

/** Whether a call that registers a handler comes before an edge on its line. */
function followsRegistration(graph: Snapshot, row: number): boolean {
  const { kind, line, from } = graph.layer.edges;
  const first = Math.max(0, row - MAX_HANDLERS);
  for (let other = row - 1; other >= first && line[other] === line[row]; other--) {
    if (kind[other] !== CALLS || from[other] !== from[row]) continue;
    const { name, label } = graph.edge(other);
    if (REGISTRATION.test(name) || REGISTRATION.test(label)) return true;
  }
  return false;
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
