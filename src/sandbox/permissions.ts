/** The permissions that RepoGraph runs with, worked out from its settings. */
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { grammarUrl, runtimeUrl } from "../../grammars/mod.ts";
import { GIT_VARIABLES } from "../indexing/git.ts";
import type { Settings } from "../settings.ts";

export function permissionFlags(settings: Settings, servesHttp: boolean): string[] {
  const { allowedRoots, workspace, storeDirectory, host, port } = settings;
  const code = [new URL("../../main.ts", import.meta.url), grammarUrl("c"), runtimeUrl()]
    .map((url) => dirname(fileURLToPath(url)));
  const roots = withTargets([workspace, storeDirectory, ...allowedRoots ?? []]);
  return [
    "--no-prompt",
    // With no roots set, the HTTP server takes any git work tree, wherever it is.
    servesHttp && !allowedRoots ? "--allow-read" : flag("read", [...code, ...roots]),
    flag("write", withTargets([storeDirectory])),
    flag("run", ["git"]),
    flag("env", ["REPOGRAPH_*", ...GIT_VARIABLES]),
    ...servesHttp
      ? [flag("net", [`${host.includes(":") ? `[${host}]` : host}${port ? `:${port}` : ""}`])]
      : [],
  ];
}

function flag(permission: string, values: string[]): string {
  return `--allow-${permission}=${values.map((value) => value.replaceAll(",", ",,")).join(",")}`;
}

/** Each path, and where it leads if it goes through a link. */
function withTargets(paths: string[]): string[] {
  return [...new Set(paths.flatMap((path) => [path, resolveLinks(path)]))];
}

function resolveLinks(path: string): string {
  try {
    return Deno.realPathSync(path);
  } catch {
    const parent = dirname(path);
    return parent === path ? path : resolveLinks(parent) + path.slice(parent.length);
  }
}
