/** How well the words of chunks, files, names and paths match a query. */
import { nameOf, withoutExtension } from "../paths.ts";
import type { Corpus } from "./corpus.ts";
import type { Query } from "./query.ts";
import type { Evidence } from "./signals.ts";
import { IN_NAME, MAX_FREQUENCY, termsOf, wordsOf } from "./terms.ts";

/** BM25's k1 and b. */
const CHUNK = { saturation: 3, lengthPenalty: 0.6 };
const FILE = { saturation: 1.2, lengthPenalty: 0.9 };
/** A term in the name of a chunk's symbol counts as this many in its code. */
const NAME_FREQUENCY = 4;
/** Likewise a term in the path of a file. */
const PATH_FREQUENCY = 10;
/** A name whose matching parts are less rare than this, together, says less. */
const TELLING_RARITY = 3;
/** Such a file goes by the name of its folder. */
const FOLDER_MODULE = /\/(index|mod|lib|__init__)$/;

export interface TextScores {
  /** By chunk. */
  text: Float32Array;
  title: Float32Array;
  /** By file. */
  fileText: Float32Array;
}

/**
 * BM25F. In a report, the terms' scores add as squares: most of its words are beside the point, and
 * a few strong matches say more than many weak ones. The title's terms add plainly.
 */
export function scoreText(
  { graph, fileOf, fileLengths, totalLength }: Corpus,
  query: Query,
): TextScores {
  const { length } = graph.tables.chunks;
  const [text, title] = [new Float32Array(fileOf.length), new Float32Array(fileOf.length)];
  const fileText = new Float32Array(fileLengths.length);
  const inFile = new Float32Array(fileLengths.length);
  const perChunkTerm = CHUNK.lengthPenalty * fileOf.length / (totalLength || 1);
  const perFileTerm = FILE.lengthPenalty * fileLengths.length / (totalLength || 1);
  for (const [term, weight] of query.terms) {
    const { document, frequency } = graph.postingsOf(term);

    const rarity = rarityOf(document.length, fileOf.length);
    const isInTitle = query.titleTerms.has(term);
    const files: number[] = [];
    for (let i = 0; i < document.length; i++) {
      const chunk = document[i];
      const inCode = frequency[i] & MAX_FREQUENCY;
      const inName = frequency[i] & IN_NAME ? NAME_FREQUENCY : 0;
      const count = inCode / (1 - CHUNK.lengthPenalty + perChunkTerm * length[chunk]) + inName;
      const score = weight * rarity * count / (CHUNK.saturation + count);
      text[chunk] += score * score;
      if (isInTitle) title[chunk] += rarity * count / (FILE.saturation + count);
      if (inFile[fileOf[chunk]] === 0) files.push(fileOf[chunk]);
      inFile[fileOf[chunk]] += inCode + inName;
    }
    for (const file of graph.filesWithTerm(term)) {
      if (inFile[file] === 0) files.push(file);
      inFile[file] += PATH_FREQUENCY;
    }
    const fileRarity = rarityOf(files.length, fileLengths.length);
    for (const file of files) {
      const count = inFile[file] / (1 - FILE.lengthPenalty + perFileTerm * fileLengths[file]);
      fileText[file] += (weight * fileRarity * count / (FILE.saturation + count)) ** 2;
      inFile[file] = 0;
    }
  }
  for (const squares of [text, fileText]) {
    for (let i = 0; i < squares.length; i++) squares[i] = Math.sqrt(squares[i]);
  }
  return { text, title, fileText };
}

/** Finds the files whose name is made of the query's words. */
export function matchFileNames(corpus: Corpus, query: Query, evidence: Evidence): void {
  const { graph } = corpus;
  const coverage = coverageBy(corpus, query.terms);
  for (const file of new Set(query.terms.keys().flatMap((term) => graph.filesWithTerm(term)))) {
    const name = nameOf(withoutExtension(graph.paths[file]).replace(FOLDER_MODULE, ""));
    evidence.add("fileName", file, coverage(name));
  }
}

/** How far a name consists of the terms, from 0 to 1. Its rare parts count most. */
export function coverageBy(
  { graph, fileOf }: Corpus,
  terms: { has(term: number): boolean },
): (name: string) => number {
  const known = new Map<string, number>();
  const measure = (name: string) => {
    const parts = partsOf(name);
    if (!parts.some((term) => terms.has(term))) return 0;
    let [matched, all] = [0, 0];
    for (const term of parts) {
      const rarity = rarityOf(graph.postingsOf(term).document.length, fileOf.length);
      all += rarity;
      if (terms.has(term)) matched += rarity;
    }
    const telling = Math.min(TELLING_RARITY, rarityOf(1, fileOf.length));
    return (matched / all) ** 2 * Math.min(1, matched / telling);
  };
  return (name) => {
    if (!known.has(name)) known.set(name, measure(name));
    return known.get(name)!;
  };
}

const MAX_REMEMBERED_NAMES = 50_000;
const partsByName = new Map<string, number[]>();

function partsOf(name: string): number[] {
  let parts = partsByName.get(name);
  if (!parts) {
    if (partsByName.size >= MAX_REMEMBERED_NAMES) partsByName.clear();
    parts = wordsOf(name).map(termsOf).flatMap((terms) => terms.slice(terms.length > 1 ? 1 : 0));
    partsByName.set(name, parts);
  }
  return parts;
}

/** BM25's inverse document frequency, flattened, because scores add as squares. */
function rarityOf(count: number, total: number): number {
  return Math.log(1 + (total - count + 0.5) / (count + 0.5)) ** 0.7;
}
