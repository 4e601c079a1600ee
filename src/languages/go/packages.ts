/** A file's package clause, build constraint and imports. */
import { Flag, Special, Visibility } from "../../extraction/facts.ts";
import type { Rules } from "../language.ts";

/** The member of a directory that is the package which importing it gives. */
const IMPORTABLE = "<package>";
const USUAL_PLATFORM = /^(linux|unix|amd64|cgo|gc|go1\.\d+)$/;

export const packageRules: Rules = {
  package_clause: (node, x) => {
    const name = node.first?.text ?? "";
    if (!isBuiltByDefault(node.source.slice(0, node.start))) x.flags |= Flag.Inactive;
    x.enterNamespace(name);
    if (name !== "main" && !name.endsWith("_test")) {
      x.bind(IMPORTABLE, x.expr.owner(x.scope), { scope: 0, visibility: Visibility.Member });
    }
  },
  import_spec: (node, x) => {
    const path = node.get("path");
    if (!path) return;
    const specifier = path.text.slice(1, -1);
    const directory = x.expr.module(specifier);
    const imported = x.expr.otherwise(x.expr.member(directory, IMPORTABLE), directory);
    const alias = node.get("name")?.text;
    const options = { visibility: Visibility.Scope };
    x.import(alias === "." ? Special.Wildcard : alias, imported, path, options);
    if (alias) return;
    // A directory of the repository knows its package's name. Any other can only be guessed, so
    // those guesses stand outside the package's scope, where they hide none of its names.
    x.bind(Special.Wildcard, directory, options);
    for (const name of likelyNames(specifier)) x.bind(name, directory, { ...options, scope: 0 });
  },
};

/** The end of the path, with and without its version. */
function likelyNames(specifier: string): Set<string> {
  const paths = [specifier, specifier.replace(/\/v\d+$/, "")];
  return new Set(paths.flatMap((path) => /(\w+)(\.v\d+|[.-]go)?$/.exec(path)?.[1] ?? []));
}

/** Reads a `//go:build` line as on Linux, with no tags of the project's own. */
function isBuiltByDefault(header: string): boolean {
  const constraint = /^\/\/go:build (.*)/m.exec(header)?.[1];
  if (!constraint) return true;
  const tokens = constraint.match(/[\w.]+|&&|\|\||[!()]/g)?.reverse() ?? [];
  const accept = (token: string) => tokens.at(-1) === token && tokens.pop();
  function term(): boolean {
    if (accept("!")) return !term();
    if (!accept("(")) return USUAL_PLATFORM.test(tokens.pop() ?? "");
    const holds = anyOf();
    accept(")");
    return holds;
  }
  function allOf(): boolean {
    let holds = term();
    while (accept("&&")) holds = term() && holds;
    return holds;
  }
  function anyOf(): boolean {
    let holds = allOf();
    while (accept("||")) holds = allOf() || holds;
    return holds;
  }
  return anyOf();
}
