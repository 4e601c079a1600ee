/** C and C++ text as tokens, for the repairs that must be made before it is parsed. */

/**
 * A comment, string or character. One that is never closed still matches, because failing would
 * mean scanning the same text again from every later quote.
 */
export const LITERAL = String
  .raw`\/\/.*|\/\*[^]*?(?:\*\/|$(?![^]))|\b(?:u8|[uUL])?R"(?<fence>[^\s()\\"]{0,16})\([^]*?(?:\)\k<fence>"|$(?![^]))|"(?:\\\n|\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n]){1,8}'`;

const TOKEN = new RegExp(
  String.raw`${LITERAL}|(?:u8|[uUL])(?=["'])|\d[\w.']*|[\w$]+|#.*(?:(?<=\\)\n.*)*|::|->|&&|[^]`,
  "y",
);
const SPACE = 32;
/** By ASCII code: whether it is a token by itself, whatever follows. Half of all tokens are. */
const IS_WHOLE = Array.from(
  { length: 128 },
  (_, code) => "(){}[];,*=.+<>!|".includes(String.fromCharCode(code)),
);

function endOfToken(source: string, start: number): number {
  const code = source.charCodeAt(start);
  if (code < 128 && IS_WHOLE[code]) return start + 1;
  // `test` with `lastIndex` makes no match objects, of which there would be one for every token.
  TOKEN.lastIndex = start;
  TOKEN.test(source);
  return TOKEN.lastIndex;
}

/** A file's tokens without comments and directives. Erased tokens are skipped from then on. */
export class Tokens {
  readonly texts: string[] = [];
  #source: string;
  #starts: number[] = [];
  #ends: number[] = [];
  /** By parenthesis: the one that matches it. */
  #partners: (number | undefined)[] = [];
  /** By token: its neighbour beyond what was erased, where something was. */
  #next = new Map<number, number>();
  #previous = new Map<number, number>();
  /** By offset: the text to write over the source. */
  #edits = new Map<number, string>();

  constructor(source: string) {
    this.#source = source;
    const open: number[] = [];
    for (let start = 0, end = 0; end < source.length;) {
      for (start = end; start < source.length && source.charCodeAt(start) <= SPACE;) start++;
      if (start === source.length) break;
      end = endOfToken(source, start);
      if (source[start] === "#" || source[start] === "/" && end - start > 1) continue;
      const text = source.slice(start, end);
      const token = this.texts.push(text) - 1;
      this.#starts.push(start);
      this.#ends.push(end);
      const partner = text === ")" ? open.pop() : undefined;
      this.#partners.push(partner);
      if (partner !== undefined) this.#partners[partner] = token;
      else if (text === "(") open.push(token);
    }
  }

  /** Empty before the first token and after the last. */
  text(token: number): string {
    return this.texts[token] ?? "";
  }

  next(token: number): number {
    return this.#next.get(token) ?? token + 1;
  }

  previous(token: number): number {
    return this.#previous.get(token) ?? token - 1;
  }

  partner(parenthesis: number): number | undefined {
    return this.#partners[parenthesis];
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
    this.#next.set(before, after);
    this.#previous.set(after, before);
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
