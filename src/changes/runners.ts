/** The commands that run some test files, from the manifests of the project that each lies in. */
import { RUNNERS } from "./runner_rules.ts";
import type { TestCommand } from "./schema.ts";
import { type Project, TestFile } from "./test_file.ts";

/** A file whose runner is not known gets no command. */
export function commandsFor(project: Project, paths: readonly string[]): TestCommand[] {
  const runs = paths.flatMap((path) => {
    const file = project.graph.fileNumber(path);
    const run = file === undefined
      ? undefined
      : RUNNERS[path.slice(path.lastIndexOf(".") + 1).replace(/^[cm]?[jt]sx?$/, "js")]?.(
        new TestFile(project, file),
      );
    return run ? [{ ...run, path }] : [];
  });
  return [
    ...Map.groupBy(runs, ({ directory, start }) => JSON.stringify([directory, start])).values(),
  ].map((own) => {
    const { runner, directory, start, finish = (items) => items } = own[0];
    const argv = [...start, ...finish([...new Set(own.flatMap(({ items }) => items))])];
    const line = argv.map(quote).join(" ");
    return {
      runner,
      directory,
      argv,
      command: directory ? `(cd ${quote(`./${directory}`)} && ${line})` : line,
      files: own.map(({ path }) => path),
    };
  });
}

function quote(argument: string): string {
  return /^[\w@%+=:,./-]+$/.test(argument) ? argument : `'${argument.replaceAll("'", "'\\''")}'`;
}
