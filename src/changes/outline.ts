/** One version of a file, cut into the lines that each of its symbols owns. */
import { categoryOf, type Facts, type Kind, KINDS, REGION_KINDS } from "../extraction/facts.ts";
import { Lines } from "../extraction/lines.ts";

/** A signature or a call is read no further than this. */
const MAX_SPAN_CHARS = 4000;
const COMMENT = REGION_KINDS.indexOf("comment");
/** A comment that a compiler or the system reads. */
const DIRECTIVE = /^(\/\/go:|#!)/;
const STRING = REGION_KINDS.indexOf("string");

export interface Signature {
  /** On one line, without comments. */
  text: string;
  /** What precedes the parameters, the parameters, and what follows them, without spaces. */
  parts: [head: string, parameters: string, tail: string];
  /** Each without spaces. */
  parameters: string[];
}

export interface CallText {
  /** The name and the arguments, without spaces. */
  text: string;
  /** Undefined if it has no brackets. */
  given: string[] | undefined;
}

/** Symbols are numbered as in the facts: 0 is the module. */
export class Outline {
  readonly lines: Lines;
  /** By symbol: the names that lead to it, such as `Cart.total`. */
  readonly names: string[] = [""];
  /** By type: the names of the fields and variants that it declares, in order. */
  readonly fields = new Map<number, string[]>();
  #owned: number[][];
  /** The lines that end inside a string, where blank space has a meaning. */
  #quoted = new Set<number>();
  #code: string | undefined;
  #skeleton: string | undefined;

  constructor(text: string, readonly facts: Facts) {
    this.lines = new Lines(text);
    const { parent, qualifier, docLine, line, endLine } = facts.symbols;
    const owners = new Uint32Array(this.lines.count + 1);
    for (let symbol = 1; symbol < parent.length; symbol++) {
      const parts = [
        this.names[parent[symbol]],
        facts.strings.text.all[qualifier[symbol]],
        this.nameOf(symbol),
      ];
      this.names.push(parts.filter(Boolean).join("."));
      // A field that a method assigns is a line of that method too.
      const isAssigned = categoryOf(this.kindOf(symbol)) === "value" &&
        categoryOf(this.kindOf(owners[line[symbol]])) === "function";
      if (isAssigned) continue;
      owners.fill(symbol, docLine[symbol], endLine[symbol] + 1);
      if (
        /field|constant|variable/.test(this.kindOf(symbol)) &&
        /class|struct|enum/.test(this.kindOf(parent[symbol]))
      ) this.fields.getOrInsert(parent[symbol], []).push(this.nameOf(symbol));
    }
    const { kind, start, end } = facts.regions;
    for (let row = 0; row < kind.length; row++) {
      if (kind[row] !== STRING) continue;
      for (let at = this.lines.lineAt(start[row]); this.lines.start(at + 1) < end[row]; at++) {
        this.#quoted.add(at);
      }
    }
    this.#owned = this.names.map(() => []);
    for (let at = 1; at < owners.length; at++) this.#owned[owners[at]].push(at);
    // Where definitions share a line, each has the one with its name.
    for (let symbol = 1; symbol < parent.length; symbol++) {
      if (owners[line[symbol]] !== symbol) this.#owned[symbol].unshift(line[symbol]);
    }
  }

  nameOf(symbol: number): string {
    return this.facts.strings.text.all[this.facts.symbols.name[symbol]];
  }

  kindOf(symbol: number): Kind {
    return KINDS[this.facts.symbols.kind[symbol]];
  }

  /** Its lines that are not blank, without those of its members. */
  textOf(symbol: number): string[] {
    return this.#owned[symbol].filter((line) =>
      this.#quoted.has(line) || this.lines.text(line).trim()
    ).map((line) => this.lines.text(line));
  }

  /** The same without comments. Indentation stays, because it may have a meaning. */
  codeOf(symbol: number): string[] {
    return this.#owned[symbol].map((line) => this.codeAt(line)).filter(Boolean);
  }

  codeAt(line: number): string {
    const code = this.code.slice(this.lines.start(line), this.lines.start(line + 1));
    return this.#quoted.has(line) ? code : code.trimEnd();
  }

  /** The text with its comments blanked. */
  get code(): string {
    return this.#code ??= this.#blank(this.lines.source, COMMENT, " ");
  }

  /** A function's header, over however many lines it runs. */
  signatureOf(symbol: number): Signature | undefined {
    if (categoryOf(this.kindOf(symbol)) !== "function") return undefined;
    const { symbols } = this.facts;
    const start = this.lines.start(symbols.line[symbol]);
    const limit = Math.min(start + MAX_SPAN_CHARS, this.lines.start(symbols.endLine[symbol] + 1));
    const text = this.#skeletonAt(start, limit);
    const name = this.nameOf(symbol);
    const named = endOfWord(text, name);
    // Without brackets of its own, as in Ruby or an arrow function, it ends with its line.
    const opening = /^\s*(?:<[^(){};]*>|\[[^(){};]*\])?[^\n({;]*?\s*\(/.exec(text.slice(named));
    const isBare = !opening || /=>|^\s*\n\s*\S[^]/.test(opening[0]);
    const open = isBare ? named : named + opening[0].length - 1;
    const close = isBare ? named : endOfBrackets(text, open);
    const tail =
      /^.*?(?=\s*(\{\s*$|\s\{|^\{|=>|;|:\s*$|$))/.exec(text.slice(close).split("\n", 1)[0])![0];
    // After `def`, a colon opens the body. Elsewhere it leads to the result's type.
    const end = close + (/\bdef\s/.test(text.slice(0, named)) ? tail.split(":")[0] : tail).length;
    // On a line that it shares, it starts after what opens the code around it.
    const lead = text.slice(0, named);
    const isNested = lead.split(/[({]/).length > lead.split(/[)}]/).length;
    const first = isNested ? lead.search(/[^({,;]*$/) : 0;
    const cut = (from: number, to: number) => this.code.slice(start + from, start + to);
    return {
      text: cut(first, end).trim().replace(/\s+/g, " ").replace(/\( /g, "(").replace(/,? \)/g, ")"),
      parts: [compact(cut(first, open)), compact(cut(open, close)), compact(cut(close, end))],
      parameters: this.#items(start + open, start + close, /[([{<]/, /[)\]}>]/),
    };
  }

  /** The calls of a name that start on a line. */
  callsAt(line: number, name: string): CallText[] {
    const [start, next] = [this.lines.start(line), this.lines.start(line + 1)];
    const text = this.#skeletonAt(start, next + MAX_SPAN_CHARS);
    const calls = [];
    for (
      let at = endOfWord(text, name);
      at > 0 && at <= next - start;
      at = endOfWord(text, name, at)
    ) {
      const opening = /^(\s*(::)?<[^(){};]*>)?[ \t]*\(/.exec(text.slice(at));
      const end = opening ? endOfBrackets(text, at + opening[0].length - 1) : next - start;
      calls.push({
        text: compact(this.code.slice(start + at - name.length, start + end)),
        given: opening
          ? this.#items(start + at + opening[0].length - 1, start + end, /[([{]/, /[)\]}]/)
          : undefined,
      });
    }
    return calls.length
      ? calls
      : [{ text: compact(this.code.slice(start, next)), given: undefined }];
  }

  /** What the commas separate in the brackets from `open` to `close`. */
  #items(open: number, close: number, opens: RegExp, closes: RegExp): string[] {
    const text = this.#skeletonAt(open, close).replace(/[=-]>/g, "__");
    const items = [];
    for (let at = 0, depth = 0, from = 1; at < text.length; at++) {
      depth += Number(opens.test(text[at])) - Number(closes.test(text[at]));
      if (at < text.length - 1 && (text[at] !== "," || depth !== 1)) continue;
      items.push(compact(this.code.slice(open + from, open + at)));
      from = at + 1;
    }
    return items.filter(Boolean);
  }

  /** Code in which no bracket belongs to a string. */
  #skeletonAt(start: number, end: number): string {
    return (this.#skeleton ??= this.#blank(this.code, STRING, "_")).slice(start, end);
  }

  #blank(text: string, wanted: number, filler: string): string {
    const { kind, start, end } = this.facts.regions;
    let [result, at] = ["", 0];
    for (
      const row of [...kind.keys()].filter((row) => kind[row] === wanted).sort((a, b) =>
        start[a] - start[b]
      )
    ) {
      if (start[row] < at || DIRECTIVE.test(text.slice(start[row], end[row]))) continue;
      result += text.slice(at, start[row]) +
        text.slice(start[row], at = end[row]).replace(
          /[^\n]+/g,
          (run) => filler.repeat(run.length),
        );
    }
    return result + text.slice(at);
  }
}

/** Without spaces and trailing commas, which a formatter moves. */
function compact(code: string): string {
  return code.replace(/\s+/g, "").replace(/,(?=[)\]}])/g, "");
}

/** Where the next occurrence of a whole word ends; 0 if there is none. */
function endOfWord(text: string, word: string, from = 0): number {
  for (let at = word ? text.indexOf(word, from) : -1; at >= 0; at = text.indexOf(word, at + 1)) {
    if (!/[\w$]/.test((text[at - 1] ?? "") + (text[at + word.length] ?? ""))) {
      return at + word.length;
    }
  }
  return 0;
}

function endOfBrackets(text: string, open: number): number {
  for (let at = open, depth = 0; at < text.length; at++) {
    if (text[at] === "(") depth++;
    else if (text[at] === ")" && --depth === 0) return at + 1;
  }
  return text.length;
}
