/** Each grammar's reader, loaded when a thread meets its first file in that grammar. */
import type { Grammar } from "../../grammars/mod.ts";
import type { Reader } from "./language.ts";

export const READERS: Record<Grammar, () => Promise<Reader>> = {
  c: async () => (await import("./c/reader.ts")).c,
  c_sharp: async () => (await import("./csharp/reader.ts")).csharp,
  cpp: async () => (await import("./c/reader.ts")).cpp,
  go: async () => (await import("./go/reader.ts")).go,
  java: async () => (await import("./java/reader.ts")).java,
  javascript: async () => (await import("./javascript/reader.ts")).javascript,
  python: async () => (await import("./python/reader.ts")).python,
  ruby: async () => (await import("./ruby/reader.ts")).ruby,
  rust: async () => (await import("./rust/reader.ts")).rust,
  tsx: async () => (await import("./javascript/reader.ts")).tsx,
  typescript: async () => (await import("./javascript/reader.ts")).typescript,
};
