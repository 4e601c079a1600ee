/** C and C++ text as tokens, for the repairs that must be made before it is parsed. */

/**
 * A comment, string or character. One that is never closed still matches, because failing would
 * mean scanning the same text again from every later quote.
 */
export const LITERAL = String
  .raw`\/\/.*|\/\*[^]*?(?:\*\/|$(?![^]))|\b(?:u8|[uUL])?R"(?<fence>[^\s()\\"]{0,16})\([^]*?(?:\)\k<fence>"|$(?![^]))|"(?:\\\n|\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n]){1,8}'`;

const TOKEN = new RegExp(
  String.raw`${LITERAL}|(?:u8|[uUL])(?=["'])|\d[\w.']*|[\w$]+|#.*(?:(?<=\\)\n.*)*|::|->|&&|\S`,
  "g",
);

/** A file's tokens without comments and directives. Erased tokens are skipped from then on. */
export class Tokens {
  readonly texts: string[] = [];
  #source: string;
  #starts: number[] = [];
  #ends: number[] = [];
  /** By parenthesis: the one that matches it. */
  #partners = new Map<number, number>();
  #next: Int32Array;
  #previous: Int32Array;
  /** By offset: the text to write over the source. */
  #edits = new Map<number, string>();

  constructor(source: string) {
    this.#source = source;
    const open: number[] = [];
    TOKEN.lastIndex = 0;
    for (let match; (match = TOKEN.exec(source));) {
      const text = match[0];
      if (text[0] === "#" || text[0] === "/" && text.length > 1) continue;
      const token = this.texts.push(text) - 1;
      this.#starts.push(match.index);
      this.#ends.push(TOKEN.lastIndex);
      if (text === "(") open.push(token);
      else if (text === ")" && open.length) {
        const partner = open.pop()!;
        this.#partners.set(token, partner).set(partner, token);
      }
    }
    this.#next = new Int32Array(this.texts.length).map((_, token) => token + 1);
    this.#previous = this.#next.map((next) => next - 2);
  }

  /** Empty before the first token and after the last. */
  text(token: number): string {
    return this.texts[token] ?? "";
  }

  next(token: number): number {
    return this.#next[token] ?? token;
  }

  previous(token: number): number {
    return this.#previous[token] ?? token;
  }

  partner(parenthesis: number): number | undefined {
    return this.#partners.get(parenthesis);
  }

  /** The last token of `name` or `name(…)`. */
  endOfCall(name: number): number {
    return this.text(name + 1) === "(" ? this.partner(name + 1) ?? name : name;
  }

  /** The white space and comments between a token and the one after it. */
  gapAfter(token: number): string {
    return this.#source.slice(this.#ends[token], this.#starts[token + 1]);
  }

  erase(first: number, last: number = first): void {
    const [before, after] = [this.previous(first), this.next(last)];
    for (let token = first; token <= last; token = this.next(token)) this.replace(token, "");
    this.#next[before] = after;
    this.#previous[after] = before;
  }

  /** `text` must not be longer than the token. */
  replace(token: number, text: string): void {
    this.#edits.set(this.#starts[token], text.padEnd(this.#ends[token] - this.#starts[token]));
    this.texts[token] = text;
  }

  /** Writes a semicolon over the white space after a token, if there is some. */
  terminate(token: number): void {
    if (!/^\s/.test(this.gapAfter(token))) return;
    this.#edits.set(this.#ends[token], ";");
    this.endStatement(token);
  }

  /** Lets later repairs take the token for the end of a statement. */
  endStatement(token: number): void {
    this.texts[token] = ";";
  }

  /** The source with every edit made. */
  toString(): string {
    let result = "";
    for (const [start, text] of [...this.#edits].sort(([a], [b]) => a - b)) {
      result += this.#source.slice(result.length, start) + text;
    }
    return result + this.#source.slice(result.length);
  }
}
