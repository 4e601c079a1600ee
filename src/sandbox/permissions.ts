/** The permissions that RepoGraph runs with, worked out from its settings. */
import { dirname, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { grammarUrl, runtimeUrl } from "../../grammars/mod.ts";
import { ServiceError } from "../errors.ts";
import { GIT_VARIABLES } from "../indexing/git.ts";
import {
  addressOf,
  listenAddress,
  OBSIDIAN_VARIABLES,
  realPath,
  type Settings,
  urlHost,
} from "../settings.ts";
import { gitFoldersOf, siblingStores } from "../worktrees.ts";

/** The flags for a process that starts in `cwd`. */
export function permissionFlags(
  settings: Settings,
  servesHttp: boolean,
  cwd: string,
  api?: URL,
): string[] {
  const { allowedRoots, workspace, storeDirectory, redis, postgres, obsidian } = settings;
  const addresses = [
    ...servesHttp ? [ownAddress()] : [],
    ...[api, redis, postgres, obsidian?.url].flatMap((url) => url ? addressOf(url) : []),
  ];
  const certificates = obsidian?.certificate ? [obsidian.certificate] : [];
  const code = [new URL("../../main.ts", import.meta.url), grammarUrl("c"), runtimeUrl()]
    .map((url) => dirname(fileURLToPath(url)));
  // A new work tree takes over the facts that the others have. Deno KV cannot be opened for reading only.
  const stores = [
    storeDirectory,
    ...[workspace, ...allowedRoots ?? []].flatMap(siblingStores).filter((path) =>
      !path.includes(",")
    ),
  ];
  const gitFolders = Object.values(gitFoldersOf(workspace) ?? {}).filter((path) =>
    !path.includes(",")
  );
  const list = (paths: string[]) =>
    withTargets(paths).map((path) => withoutComma(path, cwd)).join(",");
  return [
    "--no-prompt",
    // With no roots set, the HTTP server takes any git work tree, wherever it is.
    servesHttp && !allowedRoots
      ? "--allow-read"
      : `--allow-read=${
        list([...code, workspace, ...gitFolders, ...stores, ...certificates, ...allowedRoots ?? []])
      }`,
    `--allow-write=${list(stores)}`,
    "--allow-run=git",
    // Only a local file system is watched.
    "--allow-sys=statfs",
    `--allow-env=REPOGRAPH_*,${OBSIDIAN_VARIABLES},${GIT_VARIABLES}`,
    // Libraries look for variables of their own. They find them unset.
    "--ignore-env",
    ...addresses.length ? [`--allow-net=${addresses}`] : [],
  ];
}

function ownAddress(): string {
  const { host, port } = listenAddress();
  return `${urlHost(host)}${port ? `:${port}` : ""}`;
}

/** Deno's flags have no way to spell a comma, but a relative path may get around it. */
function withoutComma(path: string, cwd: string): string {
  const spelling = [path, relative(resolveLinks(cwd), resolveLinks(path)) || "."].find((one) =>
    !one.includes(",")
  );
  if (spelling) return spelling;
  throw new ServiceError(
    "bad_request",
    `Deno cannot be given access to ${path}, because of its comma. Use another folder`,
  );
}

/** Each path, and where it leads if it goes through a link. */
function withTargets(paths: string[]): string[] {
  return [...new Set(paths.flatMap((path) => [path, resolveLinks(path)]))];
}

/** A path that does not exist yet is resolved as far as it does. */
function resolveLinks(path: string): string {
  const parent = dirname(path);
  return realPath(path) ??
    (parent === path ? path : resolveLinks(parent) + path.slice(parent.length));
}
