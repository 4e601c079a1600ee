/** A syntax tree in plain objects, which the languages' rules read without crossing into WASM. */
import type { RegionKind } from "./facts.ts";

/** A named node. Punctuation, keywords and comments are left out. */
export class Node {
  constructor(
    readonly type: string,
    readonly field: string | null,
    readonly start: number,
    readonly end: number,
    readonly children: readonly Node[],
    readonly source: string,
  ) {}

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  get first(): Node | undefined {
    return this.children[0];
  }

  get last(): Node | undefined {
    return this.children[this.children.length - 1];
  }

  /** The child in a field. */
  get(field: string): Node | undefined {
    for (const child of this.children) if (child.field === field) return child;
  }

  /** Every child in a field. */
  getAll(field: string): Node[] {
    return this.children.filter((child) => child.field === field);
  }

  /** The first child of a type. */
  find(type: string): Node | undefined {
    for (const child of this.children) if (child.type === type) return child;
  }

  findAll(type: string): Node[] {
    return this.children.filter((child) => child.type === type);
  }

  /** The children of the child in a field. */
  items(field: string): readonly Node[] {
    return this.get(field)?.children ?? [];
  }

  /** The text before a child, where keywords and modifiers stand. */
  before(child: Node | undefined): string {
    return this.source.slice(this.start, child?.start ?? this.start);
  }

  /** The operator between the first two children. */
  get operator(): string {
    const [left, right] = this.children;
    return right ? this.source.slice(left.end, right.start).trim() : "";
  }
}

export interface Region {
  kind: RegionKind;
  start: number;
  end: number;
}

export interface Tree {
  root: Node;
  /** Comments, string contents and what could not be parsed, each kind in source order. */
  regions: Region[];
}

/**
 * Parses `code`, which stands at `offset` in the file. It may be a rewritten copy of the file's
 * text there, as long as every character keeps its position.
 */
export type Parse = (code: string, offset: number) => Tree;

/** Replaces everything but line ends with spaces. */
export function blank(text: string): string {
  return text.replace(/[^\n]/g, " ");
}
