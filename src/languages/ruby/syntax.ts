/** The parts of Ruby's calls and literals. */
import type { Node } from "../../extraction/syntax.ts";

/** A call, with or without parentheses or a receiver. */
export interface Call {
  node: Node;
  receiver: Node | undefined;
  method: Node;
  name: string;
  args: readonly Node[];
  block: Node | undefined;
}

/** A call that is nothing but a name. */
export function bareCall(node: Node): Call {
  return { node, method: node, name: node.text, receiver: undefined, args: [], block: undefined };
}

export function callAt(node: Node | undefined): Call | undefined {
  const method = node?.type === "call" && node.get("method");
  if (!method) return undefined;
  return {
    node,
    method,
    name: method.text,
    receiver: node.get("receiver"),
    args: node.items("arguments"),
    block: node.get("block"),
  };
}

/** A kind of node. The brand keeps a failed test from narrowing a node to `never`. */
type Checked = Node & { readonly checked: true };

/** Whether the node is a symbol or a string without interpolation. */
export function isName(node: Node | undefined): node is Checked {
  if (node?.type === "simple_symbol") return true;
  const isQuoted = node?.type === "string" || node?.type === "delimited_symbol";
  return isQuoted && node.children.length === 1 && node.first!.type === "string_content";
}

/** The name that a symbol, string or bare word spells. */
export function nameIn(node: Node): string {
  return node.find("string_content")?.text ?? node.text.replace(/^:/, "");
}

export function isConstant(node: Node | undefined): node is Checked {
  return node?.type === "constant" || node?.type === "scope_resolution";
}

/** The value of a keyword argument. */
export function option({ args }: Call, key: string): Node | undefined {
  return args.find((arg) => arg.type === "pair" && nameIn(arg.first!) === key)?.get("value");
}
