/** The few questions that are put to git. None runs anything from the repository. */

/** What git needs to find itself and the user's global ignore rules. */
export const GIT_VARIABLES = [
  "PATH",
  "HOME",
  "XDG_CONFIG_HOME",
  "GIT_CONFIG_GLOBAL",
  "USERPROFILE",
  "SYSTEMROOT",
];

/** The output, or undefined if git is missing or does not take `directory` for a work tree. */
async function git(directory: string, ...args: string[]): Promise<string | undefined> {
  const env = Object.fromEntries(GIT_VARIABLES.flatMap((name) => {
    const value = Deno.env.get(name);
    return value ? [[name, value]] : [];
  }));
  try {
    const { success, stdout } = await new Deno.Command("git", {
      // A repository's configuration can name a program as its file system monitor.
      args: ["-c", "core.fsmonitor=false", "--no-optional-locks", "-C", directory, ...args],
      clearEnv: true,
      env,
      stderr: "null",
    }).output();
    return success ? new TextDecoder().decode(stdout) : undefined;
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotCapable) {
      return undefined;
    }
    throw error;
  }
}

/** The tracked files and the untracked ones that are not ignored. A nested repository is one entry. */
export async function listFiles(directory: string): Promise<string[] | undefined> {
  const output = await git(
    directory,
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
  );
  return output?.split("\0").slice(0, -1);
}

/** Such as `main@4be1c07`; undefined before the first commit. */
export async function describeHead(directory: string): Promise<string | undefined> {
  const output = await git(directory, "rev-parse", "HEAD", "--abbrev-ref", "HEAD");
  const [commit, branch] = output?.split("\n") ?? [];
  return commit && `${branch === "HEAD" ? "" : branch}@${commit.slice(0, 7)}`;
}
