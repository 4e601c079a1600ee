/** Reads `#[cfg]` conditions as a usual build does: Linux, every feature, tests included. */
import { Flag } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";

const USUAL =
  /^(unix|test|debug_assertions|feature\b|target_has_atomic|panic="unwind"|\w+="(linux|unix|x86_64|64|gnu|little)")/;

/** The flags that attributes give to an item and everything in it. */
export function flagsOf(attributes: readonly Node[]): number {
  let flags = 0;
  for (const { text } of attributes) {
    const condition = /^#!?\[cfg\((.*)\)\]$/s.exec(text)?.[1].trim();
    if (condition && !holds(condition)) flags |= Flag.Inactive;
    const isTest = /^(all\(\s*)?test\b/.test(condition ?? "") ||
      /^#\[(\w+::)*(test|bench|rstest)\b/.test(text);
    if (isTest) flags |= Flag.Test;
  }
  return flags;
}

/** The files that `#[path]` attributes give a module, each with the flags of its condition. */
export function pathsOf(attributes: readonly Node[]): { path: string; flags: number }[] {
  return attributes.flatMap(({ text }) => {
    const [, condition, path] = /^#\[(?:cfg_attr\((.*),\s*)?path\s*=\s*"([^"]*)"/s.exec(text) ?? [];
    return path ? [{ path, flags: condition && !holds(condition) ? Flag.Inactive : 0 }] : [];
  });
}

/** By convention `cfg_name! { … }` puts a condition on its items, and says which in its name. */
export function flagsOfMacro(name: string): number {
  if (!name.startsWith("cfg_")) return 0;
  const isRare = /_(windows|wasi|wasm|loom|miri)(_|$)/.test(name);
  return isRare !== /_not?_/.test(name) ? Flag.Inactive : 0;
}

export function holds(condition: string): boolean {
  condition = condition.replace(/\s/g, "");
  // Innermost groups first, each replaced by its result.
  const truth = (term: string) => term === "1" || USUAL.test(term);
  for (let previous = ""; previous !== condition;) {
    previous = condition;
    condition = condition.replace(/(all|any|not)\(([^()]*)\)/g, (_, operator, list: string) => {
      const terms = list.split(",").filter(Boolean).map(truth);
      const result = operator === "all"
        ? !terms.includes(false)
        : terms.includes(true) === (operator === "any");
      return result ? "1" : "0";
    });
  }
  return truth(condition);
}
