/** Ending a process and everything that it has started. */

/** `leader` was started detached, so its id is also that of its process group. */
export function killTree(leader: number, isRunning: boolean): void {
  if (Deno.build.os === "windows") {
    if (isRunning) outputOf("taskkill", "/PID", String(leader), "/T", "/F");
    return;
  }
  // What has been stopped can start nothing more between the listing and the kill.
  const groups = new Set<number>();
  for (let found = [leader]; found.length;) {
    found.forEach((group) => groups.add(group));
    const stopped = found.filter((group) => signal(group, "SIGSTOP"));
    found = stopped.length ? groupsBelow(groups) : [];
  }
  for (const group of groups) signal(group, "SIGKILL");
}

/** The other groups that members of these have started, as test runners do for their workers. */
function groupsBelow(groups: ReadonlySet<number>): number[] {
  const rows = outputOf("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=").split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number));
  const members = new Set(rows.filter(([, , group]) => groups.has(group)).map(([pid]) => pid));
  return rows.filter(([, parent, group]) => members.has(parent) && group > 1 && !groups.has(group))
    .map(([, , group]) => group);
}

/** False if the group is empty. */
function signal(group: number, name: Deno.Signal): boolean {
  try {
    Deno.kill(-group, name);
    return true;
  } catch {
    return false;
  }
}

/** Empty if the machine lacks the program. */
function outputOf(program: string, ...args: string[]): string {
  try {
    return new TextDecoder().decode(new Deno.Command(program, { args }).outputSync().stdout);
  } catch {
    return "";
  }
}
