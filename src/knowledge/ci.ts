/** CI files, and the paths that their jobs cover. */
import type { View } from "../operations/service.ts";
import { directoriesAbove, isWithin, joinPath } from "../paths.ts";
import { type Glob, matchesGlob } from "./globs.ts";
import { perGraph } from "./memo.ts";
import { type Job, readWorkflow, type Workflow } from "./workflows.ts";

const GITHUB = /^\.github\/workflows\/[^/]+\.ya?ml$/;
const GITLAB = /^\.gitlab-ci\.ya?ml$/;
/** After these a plain word is a task or a package, as `test` is in `npm test`. */
const TAKES_NAMES =
  /(^|\/)(npm|npx|pnpm|yarn|bun|deno|make|just|cargo|go|dotnet|mvnw?|gradlew?|rake|tox|nox|docker|git|gh|pip3?|apt|apt-get|brew)$/;
/** These only print or tidy up. */
const COVERS_NOTHING = /^(#.*|echo|printf|mkdir|rm)$/;
const MAX_ALTERNATIVES = 64;

export interface Pipeline extends Omit<Workflow, "jobs"> {
  path: string;
  jobs: (Pick<Job, "id" | "name" | "line"> & { paths: string[] })[];
  /** What its jobs name: files, folders and patterns. */
  paths: string[];
  /** Files, in order. */
  covered: number[];
}

export function isCiFile(path: string): boolean {
  return GITHUB.test(path) || GITLAB.test(path);
}

export const pipelinesOf: (view: View) => Pipeline[] = perGraph(({ graph, sources }) => {
  const places = new Set(graph.paths.flatMap((path) => [path, ...directoriesAbove(path)]));
  const names = graph.paths.map((path) => path.split("/"));
  const known = new Map<string, number[]>();
  const filesIn = (pattern: string) => {
    if (!known.has(pattern)) {
      const globs = places.has(pattern) ? [] : globsOf(pattern);
      known.set(
        pattern,
        [...names.keys()].filter((file) =>
          isWithin(graph.paths[file], pattern) ||
          globs.some((glob) => matchesGlob(glob, names[file]))
        ),
      );
    }
    return known.get(pattern)!;
  };
  const exists = (path: string) =>
    places.has(path) || path.includes("*") && filesIn(path).length > 0;

  return [...graph.paths.entries()].filter(([, path]) => isCiFile(path)).map(([file, path]) => {
    const workflow = readWorkflow(sources(file).source, GITHUB.test(path) ? "github" : "gitlab");
    const jobs = workflow.jobs.map(({ id, name, line, filters, commands }) => {
      const named = commands.flatMap(({ text, folder }) => pathsIn(text, folder, exists));
      return { id, name, line, paths: [...new Set([...filters, ...named])] };
    });
    const paths = [...new Set(jobs.flatMap((job) => job.paths))];
    // A job that names no path, such as `npm test`, may run any of the code.
    const covered = [...new Set(jobs.map((job) => job.paths.join("\n")))].flatMap((own) =>
      own ? coveredBy(own.split("\n"), filesIn) : graph.sourceFiles()
    );
    return { ...workflow, path, jobs, paths, covered: [...new Set(covered)].sort((a, b) => a - b) };
  });
});

/** In their order, so that a later pattern overrules an earlier one. */
function coveredBy(patterns: readonly string[], filesIn: (pattern: string) => number[]): number[] {
  const covered = new Set<number>();
  for (const pattern of patterns) {
    if (pattern.startsWith("!")) filesIn(pattern.slice(1)).forEach((file) => covered.delete(file));
    else filesIn(pattern).forEach((file) => covered.add(file));
  }
  return [...covered];
}

/** The paths in a script. A command that names none works on its folder, unless that is the root. */
function pathsIn(script: string, start: string, exists: (path: string) => boolean): string[] {
  let folder = start;
  const found: string[] = [];
  for (const command of script.replaceAll("\\\n", " ").split(/[\n;|&]/)) {
    const [program = "", ...words] = command.split(/[\s"'=,()<>]+/).filter(Boolean);
    if (!program || COVERS_NOTHING.test(program)) continue;
    const takesNames = TAKES_NAMES.test(program);
    const paths = [program, ...words].filter((word, i, all) =>
      /[./]/.test(word) ||
      i > 0 && word !== "*" && !takesNames && !/^(-[emk]|run|install)$/.test(all[i - 1])
    ).map((word) => joinPath(folder, word.replace(/\/\.\.\.$|::.*/, ""))).filter(exists);
    if (program === "cd") folder = paths[0] ?? folder;
    else found.push(...paths.length ? paths : [joinPath(folder)].filter(exists));
  }
  return found.filter(Boolean);
}

/** Spells out `{a,b}`. GitHub's `**.js` reaches into every folder. */
function globsOf(pattern: string): Glob[] {
  let spelled = [""];
  for (const piece of pattern.split(/(\{[^{}]*\})/)) {
    const choices = piece.startsWith("{") ? piece.slice(1, -1).split(",") : [piece];
    spelled = spelled.flatMap((head) => choices.map((one) => head + one)).slice(
      0,
      MAX_ALTERNATIVES,
    );
  }
  return spelled.map((one) => one.replace(/(^|\/)\*\*(?=[^/])/g, "$1**/*").split("/"));
}
