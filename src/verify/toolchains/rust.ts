/** Rust: the nearest crate of each file, built outside the work tree. */
import { join } from "node:path";
import { directoriesAbove, joinPath } from "../../paths.ts";
import { findProgram } from "../programs.ts";
import { byProject, has, type Job, nearestWith, type Toolchain, type Work } from "./toolchain.ts";

export const rust: Toolchain = {
  files: /\.rs$|(^|\/)Cargo\.(toml|lock)$/,
  steps: {
    lint: (work) => jobs(work, [], "clippy"),
    type_check: (work) => jobs(work, [], "check", "--all-targets"),
    test: (work) => jobs(work, work.tests, "test"),
  },
};

function jobs(work: Work, tests: string[], command: string, ...flags: string[]): Job[] {
  const { root, files, removed, cache } = work;
  const crateOf = (file: string) => nearestWith(root, file, "Cargo.toml");
  return byProject([...files, ...removed, ...tests], crateOf).map(([folder]) => {
    const workspace = workspaceOf(root, folder);
    const lockFile = join(root, workspace, "Cargo.lock");
    const isLocked = has(lockFile);
    return {
      tool: `cargo ${command}`,
      program: findProgram("cargo"),
      args: [
        command,
        ...flags,
        ...["--quiet", "--offline", "--message-format=short"],
        ...isLocked ? ["--locked"] : [],
      ],
      folder,
      sources: [workspace],
      env: { CARGO_TARGET_DIR: join(cache, "cargo") },
      droppings: [lockFile],
      judge(code, output) {
        if (code === 0) {
          return /^running 0 tests/m.test(output) && !/^running [1-9]/m.test(output)
            ? "skip"
            : undefined;
        }
        if (/^error: (no such (sub)?command|.* is not installed)/m.test(output)) return "missing";
        return /offline mode|--offline was specified/.test(output) ? "error" : undefined;
      },
    };
  });
}

/** The folder that has the lock file, and that the compiler's paths start from. */
function workspaceOf(root: string, crate: string): string {
  return directoriesAbove(joinPath(crate, "Cargo.toml")).find((folder) =>
    has(root, folder, "Cargo.toml") &&
    /^\s*\[workspace[\].]/m.test(Deno.readTextFileSync(join(root, folder, "Cargo.toml")))
  ) ?? crate;
}
