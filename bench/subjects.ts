/** What the benchmarks ask about, chosen by a fixed rule. */
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { run, type Tool } from "./tools.ts";

export interface Subject {
  name: string;
  file: string;
}

/** Evenly spaced among the functions that are called and whose name is unique. */
export async function subjectsIn(repo: string, tool: Tool, count: number): Promise<Subject[]> {
  const exported = await Deno.makeTempFile();
  const byName = new Map<string, Subject & { id: string } | undefined>();
  const called = new Set<string>();
  try {
    await run(
      {
        ...tool,
        command: "sh",
        args: ["-c", 'exec "$@" > "$0"', exported, tool.command, ...tool.args],
      },
      ["export"],
      repo,
    );
    for await (const line of createInterface(createReadStream(exported))) {
      const { type, kind, id, name, file, to } = JSON.parse(line);
      if (kind === "CALLS") called.add(to);
      if (type !== "symbol") continue;
      byName.set(
        name,
        !byName.has(name) && /function|method/.test(kind) ? { id, name, file } : undefined,
      );
    }
  } finally {
    await Deno.remove(exported);
  }
  const all = [...byName.values()].filter((one) => one && called.has(one.id));
  return Array.from({ length: count }, (_, i) => all[Math.floor((i + 0.5) * all.length / count)]!);
}

/** A flow question by name, or the same in plain words. */
export function questionAbout({ name }: Subject, i: number): string {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|_+/g, " ").trim().toLowerCase();
  return [`how does ${name} work`, `${words} gives the wrong result`][i % 2];
}
