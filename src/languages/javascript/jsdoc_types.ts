/** The type expressions of JSDoc, which no grammar parses because they are comments. */
import { type Expr, NOTHING, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Op, Visibility } from "../../extraction/facts.ts";
import { isImportType, specifierOf, wholeExport } from "./imports.ts";
import { PRIMITIVES } from "./types.ts";

const TOKEN = /import\(["'][^"']*["']\)|[\w$]+|\[\]|\.<|=>|\S/g;
const SAYS_NOTHING = /^(Object|object|Function|function|any|unknown|keyof|new)$/;
/** Longer types are not read, which also bounds the recursion. */
const MAX_TOKENS = 300;

/** Reads names, imports, unions, arrays, generics, objects and arrows. Other forms are unknown. */
export function parseType(text: string | undefined, x: Extractor): Expr {
  const tokens = text?.match(TOKEN);
  if (!tokens || tokens.length > MAX_TOKENS) return UNKNOWN;
  return new TypeParser(tokens.reverse(), x).whole();
}

export function objectType(members: readonly [string, Expr][], x: Extractor): Expr {
  return x.anonymousType(() => {
    for (const [name, type] of members) x.bind(name, type, { visibility: Visibility.Member });
  });
}

class TypeParser {
  /** The next token is the last. */
  constructor(private readonly tokens: string[], private readonly x: Extractor) {}

  whole(): Expr {
    const type = this.#union();
    return this.tokens.length ? UNKNOWN : type;
  }

  #accept(...options: string[]): boolean {
    return options.includes(this.tokens.at(-1)!) && Boolean(this.tokens.pop());
  }

  #listUntil<T>(closer: string, read: () => T): T[] {
    const items = [];
    while (this.tokens.length && !this.#accept(closer)) {
      items.push(read());
      this.#accept(",", ";");
    }
    return items;
  }

  #union(): Expr {
    const options = [this.#postfix()];
    while (this.#accept("|", "&")) options.push(this.#postfix());
    return this.x.expr.anyOf(options);
  }

  #postfix(): Expr {
    this.#accept("?", "!", "readonly");
    let type = this.#primary();
    while (this.#accept("[]")) type = this.x.expr.builtin("Array", type);
    this.#accept("=", "?", "!");
    return type;
  }

  /** `name: Type`, or only a type. */
  #labelled(): [string, Expr] {
    const { tokens } = this;
    const isLabelled = tokens.at(-2) === ":" || tokens.at(-2) === "?" && tokens.at(-3) === ":";
    const name = isLabelled ? tokens.pop()! : "";
    if (isLabelled) tokens.length = tokens.lastIndexOf(":");
    return [name, this.#union()];
  }

  #primary(): Expr {
    const { x } = this;
    const typesUntil = (closer: string) => this.#listUntil(closer, () => this.#labelled()[1]);
    if (this.#accept("(")) {
      const inner = typesUntil(")");
      return this.#accept("=>") ? x.expr.function(inner, this.#union()) : inner[0] ?? UNKNOWN;
    }
    if (this.#accept("[")) return x.expr.tuple(typesUntil("]"));
    if (this.#accept("{")) return objectType(this.#listUntil("}", () => this.#labelled()), x);
    if (this.#accept("null", "undefined", "void")) return NOTHING;
    return this.#accept("this") ? x.self : this.#named();
  }

  #named(): Expr {
    const { x, x: { expr }, tokens } = this;
    const isValue = this.#accept("typeof");
    const first = tokens.pop() ?? "";
    if (SAYS_NOTHING.test(first) || !/^[\w$]/.test(first)) return UNKNOWN;
    const primitive = PRIMITIVES.get(first);
    if (primitive) return expr.builtin(primitive);
    const local = x.locals.find(first);
    if (local && expr.table.op[local.value] === Op.Variable) return local.value;
    let name = isImportType(first) ? expr.module(specifierOf(first)) : expr.name(first);
    if (isImportType(first) && tokens.at(-1) !== ".") name = wholeExport(name, x);
    while (this.#accept(".")) name = expr.member(name, tokens.pop() ?? "");
    const args = this.#accept("<", ".<") ? this.#listUntil(">", () => this.#union()) : [];
    // Nothing checks these names, so one that leads nowhere may yet mean a class of the repository.
    return expr.otherwise(isValue ? name : expr.instance(expr.apply(name, args)), UNKNOWN);
  }
}
