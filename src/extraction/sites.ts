/**
 * The places where a file uses a name. Each use starts as a reference; a call claims the reference
 * to its callee, so that the call stands on the line of the callee's name.
 */
import type { Draft } from "../columns.ts";
import type { Expr } from "./expressions.ts";
import type { Extractor } from "./extractor.ts";
import { type FACTS, Op, SiteKind } from "./facts.ts";
import type { Node } from "./syntax.ts";

const DROPPED = 255;

export class Sites {
  #x: Extractor;
  #table: Draft<typeof FACTS>["sites"];
  /** By expression: the site of its latest use, or -1. */
  #latest: number[] = [];

  constructor(x: Extractor) {
    this.#x = x;
    this.#table = x.facts.sites;
  }

  add(kind: number, expr: Expr, node: { start: number; text: string }, name = node.text): number {
    const table = this.#table;
    table.kind.push(kind);
    table.expr.push(expr);
    table.name.push(this.#x.strings.intern(name));
    table.from.push(this.#x.symbol);
    return table.line.push(this.#x.lines.lineAt(node.start)) - 1;
  }

  refer(expr: Expr, node: Node, name: string = node.text): Expr {
    while (this.#latest.length <= expr) this.#latest.push(-1);
    this.#latest[expr] = this.add(SiteKind.Reference, expr, node, name);
    return expr;
  }

  /** The site for a call of `callee`, or -1 where the callee has no name. */
  claim(callee: Expr, node: Node): number {
    const site = this.#take(callee);
    if (site >= 0) return site;
    const { op } = this.#x.expr.table;
    const named = op[callee] === Op.Local || node.children.length === 0;
    return named ? this.add(SiteKind.Call, callee, node) : -1;
  }

  called(site: number, call: Expr): Expr {
    if (site >= 0) {
      this.#table.kind[site] = SiteKind.Call;
      this.#table.expr[site] = call;
    }
    return call;
  }

  /** Forgets the reference just recorded, because another fact says more about it. */
  drop(expr: Expr): void {
    const site = this.#take(expr);
    if (site >= 0) this.#table.kind[site] = DROPPED;
  }

  /** Removes dropped sites and repeats within a line. */
  finish(): void {
    const { kind, expr, line } = this.#table;
    const columns = Object.values(this.#table);
    const lastLine = new Uint32Array(this.#x.expr.table.op.length);
    let kept = 0;
    for (let site = 0; site < kind.length; site++) {
      if (kind[site] === DROPPED) continue;
      if (kind[site] !== SiteKind.Import) {
        if (lastLine[expr[site]] === line[site]) continue;
        lastLine[expr[site]] = line[site];
      }
      for (const column of columns) column[kept] = column[site];
      kept++;
    }
    for (const column of columns) column.length = kept;
  }

  #take(expr: Expr): number {
    const head = this.#x.expr.head(expr);
    if (head >= this.#latest.length) return -1;
    const site = this.#latest[head];
    this.#latest[head] = -1;
    return site;
  }
}
