/** Runs Tree-sitter and copies its trees out of WASM. */
import { Language, Parser, type TreeCursor } from "web-tree-sitter";
import { type Grammar, grammarUrl, runtimeUrl } from "../../grammars/mod.ts";
import type { RegionKind } from "./facts.ts";
import { Node, type Parse, type Region } from "./syntax.ts";

/** Deeper nodes are reported as unparsed, so that recursive rules cannot overflow the stack. */
const MAX_DEPTH = 600;

const COMMENT = /^(line_|block_|html_)?comment$/;
const STRING_CONTENT =
  /^((multiline_)?string_fragment|(\w+_)?(string|string_literal|heredoc)_content|jsx_text|verbatim_string_literal|regex_pattern)$/;
const LEAF =
  /^((\w+_)?(?<!scoped_|scoped_type_|qualified_|nested_|nested_type_)identifier|integer)$/;
const NO_CHILDREN: readonly Node[] = [];

interface NodeType {
  name: string;
  region: RegionKind | undefined;
  leaf: boolean;
}

interface Loaded {
  parser: Parser;
  /** By type id; undefined for anonymous tokens. */
  types: (NodeType | undefined)[];
  fields: (string | null)[];
}

const ERROR_ID = 65535;
const ERROR: NodeType = { name: "ERROR", region: "unparsed", leaf: false };

let runtime: Promise<void> | undefined;
const grammars = new Map<Grammar, Promise<Loaded>>();

/** Loads a grammar, once, and returns a parser for parts of `source`. */
export async function parserFor(grammar: Grammar, source: string): Promise<Parse> {
  if (!grammars.has(grammar)) grammars.set(grammar, load(grammar));
  const loaded = await grammars.get(grammar)!;
  return (code, offset) => {
    const tree = loaded.parser.parse(code)!;
    const cursor = tree.walk();
    const regions: Region[] = [];
    const type = cursor.nodeType;
    const children = copyChildren({ ...loaded, cursor, source, offset, regions }, 0);
    const root = new Node(type, null, offset, offset + code.length, children, source);
    if (type === ERROR.name) regions.push({ kind: "unparsed", start: offset, end: root.end });
    cursor.delete();
    tree.delete();
    return { root, regions };
  };
}

async function load(grammar: Grammar): Promise<Loaded> {
  await (runtime ??= Parser.init({ wasmBinary: Deno.readFileSync(runtimeUrl()) }));
  const language = await Language.load(Deno.readFileSync(grammarUrl(grammar)));
  const types = Array.from({ length: language.nodeTypeCount + 64 }, (_, id) => {
    const name = language.types[id];
    if (!name || !language.nodeTypeIsNamed(id)) return undefined;
    const region = COMMENT.test(name)
      ? "comment"
      : STRING_CONTENT.test(name)
      ? "string"
      : undefined;
    return { name, region, leaf: region !== undefined || LEAF.test(name) } as const;
  });
  return { parser: new Parser().setLanguage(language), types, fields: language.fields };
}

interface Walk extends Loaded {
  cursor: TreeCursor;
  source: string;
  offset: number;
  regions: Region[];
}

/** Each read of the cursor is a call into WASM, so tokens and leaves get as few as possible. */
function copyChildren(walk: Walk, depth: number): readonly Node[] {
  const { cursor } = walk;
  if (!cursor.gotoFirstChild()) return NO_CHILDREN;
  const children: Node[] = [];
  do {
    const id = cursor.nodeTypeId;
    const type = id === ERROR_ID ? ERROR : walk.types[id];
    if (!type) continue;
    const start = cursor.startIndex + walk.offset;
    const end = cursor.endIndex + walk.offset;
    const region = depth > MAX_DEPTH ? "unparsed" : type.region;
    if (region) walk.regions.push({ kind: region, start, end });
    if (region === "comment" || depth > MAX_DEPTH || start === end) continue;
    const field = walk.fields[cursor.currentFieldId] ?? null;
    const below = type.leaf ? NO_CHILDREN : copyChildren(walk, depth + 1);
    children.push(new Node(type.name, field, start, end, below, walk.source));
  } while (cursor.gotoNextSibling());
  cursor.gotoParent();
  return children;
}
