/** What the environment and `--repo` say. The launcher and the program read it the same way. */
import { delimiter, dirname, join, resolve } from "node:path";
import { ServiceError } from "./errors.ts";

/** The database file in the store's folder. SQLite keeps others beside it whose names start the same. */
export const DATABASE = "repograph.kv";

/** The folder beside it for locks and for the files by which watchers catch up. */
export const SCRATCH = `${DATABASE}-run`;

export interface Settings {
  /** Where the caller stands, which relative paths start from. */
  directory: string;
  /** `--repo`, or the work tree around the caller, or else the caller's directory. */
  workspace: string;
  storeDirectory: string;
  /** Undefined if not set. */
  allowedRoots: string[] | undefined;
  tenant: string;
  tools: string;
  /** Whether a call brings the graph up to date first. */
  autoindex: boolean;
  /** How long a watcher is trusted without a look at every file. */
  sweepSeconds: number;
}

/** The launcher starts the program in the workspace, and passes on where its own caller stood. */
export function readSettings(
  repo: string | undefined,
  directory: string = variable("CALLER_DIRECTORY") ?? Deno.cwd(),
): Settings {
  const workspace = repo === undefined
    ? workTreeAround(directory) ?? directory
    : absolute(repo, directory);
  const store = variable("DB_PATH");
  if (store?.includes("://") || !/^(kv|cog)$/.test(variable("DB_BACKEND") ?? "kv")) {
    throw new ServiceError(
      "bad_request",
      "The store is a local Deno KV: REPOGRAPH_DB_BACKEND must be kv, and REPOGRAPH_DB_PATH a folder",
    );
  }
  const ownStore = storeOf(workspace);
  if (!store && holdsLink(ownStore)) {
    throw new ServiceError(
      "bad_request",
      `${ownStore} is a link or holds one. Remove it, or set REPOGRAPH_DB_PATH`,
    );
  }
  return {
    directory,
    workspace,
    storeDirectory: store ? absolute(store, directory) : ownStore,
    allowedRoots: variable("ALLOWED_ROOTS")?.split(delimiter).filter(Boolean).map((root) =>
      absolute(root, directory)
    ),
    tenant: variable("TENANT_ID") ?? "default",
    tools: variable("MCP_TOOLS") ?? "default",
    autoindex: checked("AUTOINDEX", "lazy", /^(lazy|off)$/i, "lazy or off").toLowerCase() !== "off",
    sweepSeconds: Number(
      checked("AUTOINDEX_INTERVAL", "30", /^\d+(\.\d+)?$/, "a number of seconds"),
    ),
  };
}

/** Where a work tree keeps its store by default. */
export function storeOf(workTree: string): string {
  return join(workTree, ".repograph");
}

/** A repository could commit such a link, and so choose where the store is written. */
export function holdsLink(store: string): boolean {
  const names = [DATABASE, `${DATABASE}-wal`, `${DATABASE}-shm`, SCRATCH];
  return [store, ...names.map((name) => join(store, name))].some((path) => lstat(path)?.isSymlink);
}

function checked(name: string, fallback: string, pattern: RegExp, expected: string): string {
  const value = variable(name) ?? fallback;
  if (pattern.test(value)) return value;
  throw new ServiceError("bad_request", `REPOGRAPH_${name} is "${value}". It must be ${expected}`);
}

export function listenAddress(): { host: string; port: number } {
  const port = variable("PORT") ?? "8001";
  if (!/^\d+$/.test(port) || Number(port) > 65535) {
    throw new ServiceError(
      "bad_request",
      `REPOGRAPH_PORT is "${port}", which is not a port number`,
    );
  }
  return { host: variable("HOST") ?? "127.0.0.1", port: Number(port) };
}

export function isPostgresNamed(): boolean {
  return variable("POSTGRES_DSN") !== undefined;
}

/** The running server that `autoindex` is to use: the one given, or else the variable's. */
export function apiUrl(given: string | undefined): URL | undefined {
  const text = given ?? variable("API_URL");
  if (!text) return undefined;
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && !url.host.includes(",")) return url;
  throw new ServiceError("invalid_input", "The API's URL must start with http:// or https://");
}

export function urlHost(host: string): string {
  return host.includes(":") ? `[${host}]` : host;
}

function variable(name: string): string | undefined {
  return Deno.env.get(`REPOGRAPH_${name}`) || undefined;
}

/** Expands a leading `~`. */
export function absolute(path: string, directory: string): string {
  const home = () => Deno.env.get("HOME") ?? Deno.env.get("USERPROFILE") ?? "~";
  return resolve(directory, path.replace(/^~(?=$|[\\/])/, home));
}

function workTreeAround(directory: string): string | undefined {
  for (let at = directory;; at = dirname(at)) {
    if (lstat(join(at, ".git"))) return at;
    if (at === dirname(at)) return undefined;
  }
}

/** Undefined for what is not there, or outside the sandbox. */
export function lstat(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.lstatSync(path);
  } catch {
    return undefined;
  }
}

/** Where a path leads through links; undefined in the same cases as `lstat`. */
export function realPath(path: string): string | undefined {
  try {
    return Deno.realPathSync(path);
  } catch {
    return undefined;
  }
}
