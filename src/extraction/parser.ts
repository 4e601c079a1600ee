/** Runs Tree-sitter. */
import { Language, Parser } from "web-tree-sitter";
import { type Grammar, grammarUrl } from "../../grammars/mod.ts";
import { startRuntime } from "./runtime.ts";
import type { Tree } from "./syntax.ts";
import { type NodeType, TreeReader } from "./tree_memory.ts";

const COMMENT = /^(line_|block_|html_)?comment$/;
const STRING_CONTENT =
  /^((multiline_)?string_fragment|(\w+_)?(string|string_literal|heredoc)_content|jsx_text|verbatim_string_literal|regex_pattern)$/;
const LEAF =
  /^((\w+_)?(?<!scoped_|scoped_type_|qualified_|nested_|nested_type_)identifier|integer)$/;

export interface SourceParser {
  /** Tree-sitter's own. */
  wasm: Parser;
  /** A `Parse` for parts of `source`. */
  parse(code: string, offset: number, source: string): Tree;
}

let runtime: Promise<WebAssembly.Memory> | undefined;

export function loadRuntime(): Promise<WebAssembly.Memory> {
  return runtime ??= startRuntime();
}

/** What a parser takes of the WASM memory is never given back, so load each grammar once. */
export async function loadParser(grammar: Grammar): Promise<SourceParser> {
  const memory = await loadRuntime();
  const language = await Language.load(Deno.readFileSync(grammarUrl(grammar)));
  const wasm = new Parser().setLanguage(language);
  const trees = new TreeReader(memory, language, nodeType);
  return {
    wasm,
    parse(code, offset, source) {
      const tree = wasm.parse(code)!;
      const copy = trees.read(tree, source, offset, offset + code.length);
      tree.delete();
      return copy;
    },
  };
}

export function nodeType(name: string): NodeType {
  const region = COMMENT.test(name) ? "comment" : STRING_CONTENT.test(name) ? "string" : undefined;
  return { name, region, leaf: region !== undefined || LEAF.test(name) };
}
