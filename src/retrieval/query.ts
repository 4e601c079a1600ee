/** Reads a question, a task or a bug report into what can be looked for. */
import { type Place, placesIn } from "./places.ts";
import { termsOf, wordsOf } from "./terms.ts";

const STOP_WORDS = new Set(
  `a about after all also an and any are as at be been being but by can could did do does doing for
   from had has have how i if in into is it its me my no not of on or our should so some such than
   that the their them then there these they this those to us was we were what when where which
   while who why will with work works would you your`.split(/\s+/),
);
/** Words that a report has whatever it is about. */
const REPORT_WORDS = new Set(
  `able actual because behavior behaviour bug currently describe description doesn don even example
   expect expected fix fixed fixes following get gets got happen happened happens hello here hi
   however im instead issue just like m maybe more need now one only other please problem really
   reproduce s see seem seems since something steps still sure t thank thanks think tried try use
   used using ve version versions very want way`.split(/\s+/),
);

/** What a word counts for. A report's first line is its title, which says the most. */
const WEIGHTS = { title: 3, prose: 1, code: 0.4 } as const;
/** Up to this many words in a row may spell an identifier, as in "week of year" or `--max-count`. */
const COMPOUND_WORDS = 3;
const COMPOUND_SHARE = 0.5;

/** With this few content words a query is pointed. With this many, by its wording, it is a task. */
const POINTED_WORDS = 3;
const TASK_WORDS = { question: 14, statement: 7 } as const;
const QUESTION = /^(where|what|which|who|how|find|show)\b/i;
/** How surely a word means the definition of that name, by where it stands and how it is written. */
const EMPHASIS = {
  title: { marked: 1, plain: 0.3 },
  prose: { marked: 0.8, plain: 0 },
  code: { marked: 0.3, plain: 0 },
} as const;

const FENCE = /^\s*(```[^`]*|~~~.*)$/;
const CODE_LINE = /^( {4}|\t|>>>|\$ |In \[)/;
/** The headings and checklists of an issue template. */
const TEMPLATE_LINE = /^\s*(#{1,6} |[-*] \[[ xX]\]|\*\*[^*]+\*\*:?\s*$)/;
/** Such as `numpy: 1.23.4`, `Ubuntu 22.04 (x86)` or `zarr: None`, but not a sentence with a version in it. */
const VERSION_LINE =
  /^[\s*|-]*\w[\w.()/-]*( [\w.()/-]+){0,2}([\s:|-]+v?\d+\.\d\S*|==\d\S*|\s*: None)\s*($|[(|[])/;
const MAX_VERSION_LINE_CHARS = 160;
/** Links, and the folders of long paths. `placesIn` reads both. */
const ADDRESS = /https?:\/\/\S+|(?<![\w.~:\\/-])(?:[\w.~:-]*[\\/]){3,}/g;
const CHAIN = /[\p{L}_][\p{L}\p{N}\p{M}_]*(?:(?:\.|::|#|->)[\p{L}_][\p{L}\p{N}\p{M}_]*)*/gu;
const ASKS_FOR_TESTS =
  /\b((add|write|update|flaky|missing|broken|failing)( \w+)? (tests?|specs?)|(tests?|specs?) (for|of|that|is flaky))\b/i;

type Part = keyof typeof WEIGHTS;

export interface Name {
  /** From 0 to 1. */
  emphasis: number;
  /** The names that it follows, as `Cart` in `Cart.total`. */
  qualifiers: Set<string>;
}

export interface Query {
  /** By term: its weight. */
  terms: Map<number, number>;
  /** Those of the first line. */
  titleTerms: Set<number>;
  /** The words that may name a definition. */
  names: Map<string, Name>;
  places: Place[];
  /** The lines that are left without the template and the lists of versions. */
  lines: string[];
  /** From 0 for a pointed question, to 1 for a task or a report. */
  breadth: number;
  isAboutTests: boolean;
}

export function readQuery(raw: string): Query {
  const text = raw.normalize().replace(/\r\n?/g, "\n").trim();
  const lines = linesOf(text);
  const isReport = lines.length > 1;
  const isTerse = !hasContentWords(lines.map((line) => line.text).join(" "));
  const counts = new Map<number, number>();
  const titleTerms = new Set<number>();
  const names = new Map<string, Name>();
  let wordCount = 0;
  const count = (term: number, part: Part, share = 1) => {
    counts.set(term, (counts.get(term) ?? 0) + WEIGHTS[part] * share);
    if (part === "title") titleTerms.add(term);
  };
  for (const { text, part } of lines) {
    for (const { 0: chain, index } of text.matchAll(CHAIN)) {
      const words = wordsOf(chain);
      if (hasContentWords(chain)) wordCount++;
      const isCode = words.length > 1 || /[`.]/.test(text[index - 1] ?? "") ||
        /[`(]/.test(text[index + chain.length] ?? "") || chain === text;
      words.forEach((word, i) => {
        const lower = word.toLowerCase();
        const isEmpty = STOP_WORDS.has(lower) || isReport && REPORT_WORDS.has(lower);
        if (isEmpty && !isCode && !isTerse) return;
        for (const term of termsOf(word)) count(term, part);
        const isMarked = isCode || (index ? /_|\p{Lu}/u : /_|.\p{Lu}/u).test(word);
        const emphasis = EMPHASIS[part][isMarked ? "marked" : "plain"];
        if (!emphasis) return;
        const name = names.get(word) ?? { emphasis, qualifiers: new Set() };
        name.emphasis = Math.max(name.emphasis, emphasis);
        if (i) name.qualifiers.add(words[i - 1]);
        names.set(word, name);
      });
    }
  }
  const taskWords = TASK_WORDS[!isReport && QUESTION.test(text) ? "question" : "statement"];
  const breadth = (wordCount - POINTED_WORDS) / (taskWords - POINTED_WORDS);
  for (const { text, part } of lines) {
    if (part !== "code") {
      for (const term of compoundsIn(text)) count(term, part, COMPOUND_SHARE);
    }
  }
  const title = lines[0].text;
  return {
    // Repeats count for less and less, so that a pasted log does not drown the question.
    terms: new Map([...counts].map(([term, count]) => [term, Math.sqrt(count)])),
    titleTerms,
    names,
    places: placesIn(text),
    lines: lines.map(({ text }) => text),
    breadth: Math.max(0, Math.min(1, breadth)),
    isAboutTests: isReport
      ? ASKS_FOR_TESTS.test(title)
      : /\b(tests?|specs?|test(ing|ed))(\b|_)/i.test(title),
  };
}

/** Whether a text has any word that a search would look for. */
export function hasContentWords(text: string): boolean {
  return wordsOf(text).some((word) => !STOP_WORDS.has(word.toLowerCase()));
}

/** The terms that neighbouring words would have as one identifier. */
function compoundsIn(text: string): number[] {
  const words = wordsOf(text);
  const isEdge = words.map((word) => word.length > 1 && !STOP_WORDS.has(word.toLowerCase()));
  const terms = [];
  for (let first = 0; first < words.length; first++) {
    for (let last = first + 1; isEdge[first] && last < first + COMPOUND_WORDS; last++) {
      if (isEdge[last]) terms.push(termsOf(words.slice(first, last + 1).join("_"))[0]);
    }
  }
  return terms;
}

/** The title, then the lines that say something of their own. */
function linesOf(text: string): { text: string; part: Part }[] {
  const body = text.split("\n");
  // A pasted Python trace has its message at the end.
  const at = body[0].startsWith("Traceback (")
    ? body.findIndex((line, i) => i && /^\S/.test(line))
    : 0;
  const [title] = body.splice(Math.max(0, at), 1);
  const lines: ReturnType<typeof linesOf> = [{ text: title, part: "title" }];
  let isFenced = false;
  const seen = new Set<string>();
  for (const line of withoutComments(body.join("\n")).split("\n")) {
    if (FENCE.test(line)) isFenced = !isFenced;
    else if (
      line.trim() && !seen.has(line) && seen.add(line) && (isFenced || !TEMPLATE_LINE.test(line)) &&
      !(line.length < MAX_VERSION_LINE_CHARS && VERSION_LINE.test(line))
    ) {
      const part = isFenced || CODE_LINE.test(line) ? "code" : "prose";
      lines.push({ text: line.replace(ADDRESS, " "), part });
    }
  }
  return lines;
}

/** An issue template gives its instructions in HTML comments. */
function withoutComments(text: string): string {
  return text.split("<!--").map((piece, i) => i ? piece.split("-->").at(-1) : piece).join("");
}
