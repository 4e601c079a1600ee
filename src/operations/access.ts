/** Which folders a caller may name as a repository. */
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { ServiceError } from "../errors.ts";
import { absolute, lstat, realPath, type Settings } from "../settings.ts";

/** How the caller reached the program. */
export type Role = "http" | "mcp" | "command";

/** The folder's real path. Links are resolved first, because the sandbox follows them. */
export function resolveRepository(path: string, settings: Settings, role: Role): string {
  const named = absolute(path, role === "mcp" ? settings.workspace : settings.directory);
  const root = realPath(named);
  const { allowedRoots, workspace, directory } = settings;
  const roots = role === "mcp"
    ? [workspace, ...allowedRoots ?? []]
    : allowedRoots ?? (role === "http" ? [directory, workspace] : [workspace]);
  const isAllowed = roots.flatMap((one) => root ? realPath(one) ?? [] : [one, realPath(one) ?? one])
    .some((allowed) => isInside(root ?? named, allowed));
  const isOpenToWorkTrees = role === "http" && !allowedRoots;
  if (
    !isAllowed &&
    !(isOpenToWorkTrees && (!root || !lstat(root)?.isDirectory || lstat(join(root, ".git"))))
  ) {
    const reach = isOpenToWorkTrees ? "is no git work tree, and is outside" : "is outside";
    throw new ServiceError(
      "forbidden",
      `${named} ${reach} the allowed roots (${
        [...new Set(roots)].join(", ")
      }). Add it to REPOGRAPH_ALLOWED_ROOTS`,
    );
  }
  if (!root || !lstat(root)?.isDirectory) {
    throw new ServiceError("bad_request", `${named} is not a directory`);
  }
  return root;
}

export function isInside(path: string, root: string): boolean {
  const way = relative(root, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** The repository-relative form of `path`, which a caller has given as `typed`. It reads nothing. */
export function placeIn(root: string, path: string, typed: string = path): string {
  const named = resolve(root, path);
  if (isInside(named, root)) return relative(root, named).replaceAll(sep, "/");
  throw new ServiceError("forbidden", `${typed} leads outside the repository ${root}`);
}
