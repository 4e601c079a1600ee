/** Reads the jobs of a GitHub Actions workflow or a GitLab pipeline. */
import { isMap, isScalar, LineCounter, parseDocument } from "yaml";

/** GitLab's top-level keys that are no jobs. */
const NO_JOB =
  /^(\..*|default|include|stages|variables|workflow|image|services|cache|before_script|after_script|spec)$/;

export interface Job {
  id: string;
  name: string;
  line: number;
  /** Patterns of the paths whose change starts it. One that starts with `!` takes paths away. */
  filters: string[];
  commands: { text: string; folder: string }[];
}

export interface Workflow {
  name: string | null;
  jobs: Job[];
  /** It quotes nothing of the file, which may hold secrets. */
  problem: string | null;
}

export function readWorkflow(text: string, host: "github" | "gitlab"): Workflow {
  const lineCounter = new LineCounter();
  const options = { lineCounter, merge: true, uniqueKeys: false, logLevel: "silent" } as const;
  const failed = (problem: string) => ({ name: null, jobs: [], problem });
  let document, root: unknown;
  try {
    document = parseDocument(text, options);
    const [error] = document.errors;
    if (error) return failed(`Not valid YAML at line ${lineCounter.linePos(error.pos[0]).line}`);
    root = document.toJS({ maxAliasCount: 10_000 });
  } catch {
    return failed("Its YAML aliases cannot be resolved, or it nests too deeply");
  }
  const table = host === "github" ? document.get("jobs") : document.contents;
  const jobs = (isMap(table) ? table.items : []).flatMap(({ key }) => {
    if (!isScalar(key) || typeof key.value === "symbol") return [];
    const id = String(key.value);
    const job = host === "github" ? githubJob(root, id) : gitlabJob(root, id);
    return job ? [{ id, line: lineCounter.linePos(key.range![0]).line, ...job }] : [];
  });
  return { name: textsIn(at(root, "name"))[0] ?? null, jobs, problem: null };
}

function githubJob(root: unknown, id: string): Omit<Job, "id" | "line"> {
  const job = at(root, "jobs", id);
  const filters = ["push", "pull_request", "pull_request_target"].flatMap((event) =>
    textsIn(at(root, "on", event, "paths"))
  );
  const [usual = ""] = [job, root].flatMap((one) =>
    textsIn(at(one, "defaults", "run", "working-directory"))
  );
  const commands = [job, ...listOf(at(job, "steps"))].flatMap((step) => {
    const [folder = usual] = textsIn(at(step, "working-directory"));
    const local = textsIn(at(step, "uses")).filter((action) => action.startsWith("./"));
    return [
      ...textsIn(at(step, "run")).map((text) => ({ text, folder })),
      ...local.map((text) => ({ text, folder: "" })),
    ];
  });
  return { name: textsIn(at(job, "name"))[0] ?? id, filters, commands };
}

function gitlabJob(root: unknown, id: string): Omit<Job, "id" | "line"> | undefined {
  if (NO_JOB.test(id) || typeof at(root, id) !== "object") return undefined;
  const lineage = new Set([id]);
  for (const one of lineage) {
    for (const base of textsIn(at(root, one, "extends")).reverse()) lineage.add(base);
  }
  const field = (key: string) => [...lineage].map((one) => at(root, one, key)).find(Boolean);
  const filters = [field("only"), ...listOf(field("rules"))]
    .filter((rule) => at(rule, "when") !== "never")
    .flatMap((rule) => textsIn(at(rule, "changes", "paths") ?? at(rule, "changes")));
  const scripts = textsIn(["before_script", "script", "after_script"].map(field));
  return { name: id, filters, commands: scripts.map((text) => ({ text, folder: "" })) };
}

function at(value: unknown, ...keys: string[]): unknown {
  return keys.reduce(
    (one, key) =>
      one && Object.hasOwn(one, key) ? (one as Record<string, unknown>)[key] : undefined,
    value,
  );
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** A text, or those in lists of any shape. A list that aliases repeat is read once. */
function textsIn(value: unknown, seen = new Set<unknown>()): string[] {
  if (typeof value === "string") return [value];
  return seen.has(value)
    ? []
    : (seen.add(value), listOf(value).flatMap((one) => textsIn(one, seen)));
}
