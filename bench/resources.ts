/** Memory and disk, as Linux reports them. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Tool } from "./tools.ts";

const SAMPLE_MS = 50;

/** Of a process and all its descendants. */
export function residentMegabytes(pid: number): number {
  try {
    const own =
      Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) * 1024 /
      1e6;
    const children = readdirSync(`/proc/${pid}/task`)
      .flatMap((thread) =>
        readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? []
      );
    return children.reduce((sum, child) => sum + residentMegabytes(Number(child)), own);
  } catch {
    // It has just ended.
    return 0;
  }
}

export async function peakMegabytes(
  { command, args, env }: Tool,
  more: string[],
  cwd: string,
): Promise<number> {
  const child = new Deno.Command(command, { args: [...args, ...more], env, cwd, stdout: "null" })
    .spawn();
  let peak = 0;
  const sampling = setInterval(
    () => peak = Math.max(peak, residentMegabytes(child.pid)),
    SAMPLE_MS,
  );
  const { success } = await child.status;
  clearInterval(sampling);
  if (!success) throw new Error(`${command} ${more.join(" ")} failed`);
  return peak;
}

export function diskMegabytes(folder: string): number {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .reduce((sum, name) => sum + statSync(join(folder, name)).size, 0) / 1e6;
}
