/** Runs Tree-sitter. */
import { Language, Parser } from "web-tree-sitter";
import { type Grammar, grammarUrl } from "../../grammars/mod.ts";
import { startRuntime } from "./runtime.ts";
import type { Parse } from "./syntax.ts";
import { type NodeType, TreeReader } from "./tree_memory.ts";

const COMMENT = /^(line_|block_|html_)?comment$/;
const STRING_CONTENT =
  /^((multiline_)?string_fragment|(\w+_)?(string|string_literal|heredoc)_content|jsx_text|verbatim_string_literal|regex_pattern)$/;
const LEAF =
  /^((\w+_)?(?<!scoped_|scoped_type_|qualified_|nested_|nested_type_)identifier|integer)$/;

interface Loaded {
  parser: Parser;
  reader: TreeReader;
}

let runtime: Promise<WebAssembly.Memory> | undefined;
const grammars = new Map<Grammar, Promise<Loaded>>();

/** Returns a parser for parts of `source`. */
export async function parserFor(grammar: Grammar, source: string): Promise<Parse> {
  const { parser, reader } = await loadGrammar(grammar);
  return (code, offset) => {
    const tree = parser.parse(code)!;
    const copy = reader.read(tree, source, offset, offset + code.length);
    tree.delete();
    return copy;
  };
}

/** Loads a grammar, once. */
export function loadGrammar(grammar: Grammar): Promise<Loaded> {
  if (!grammars.has(grammar)) grammars.set(grammar, load(grammar));
  return grammars.get(grammar)!;
}

export function nodeType(name: string): NodeType {
  const region = COMMENT.test(name) ? "comment" : STRING_CONTENT.test(name) ? "string" : undefined;
  return { name, region, leaf: region !== undefined || LEAF.test(name) };
}

async function load(grammar: Grammar): Promise<Loaded> {
  const memory = await (runtime ??= startRuntime());
  const language = await Language.load(Deno.readFileSync(grammarUrl(grammar)));
  return {
    parser: new Parser().setLanguage(language),
    reader: new TreeReader(memory, language, nodeType),
  };
}
