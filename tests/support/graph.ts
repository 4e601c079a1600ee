/** Builds a graph from texts, without a disk, a store or workers. */
import { extractText } from "../../src/extraction/extract.ts";
import { readFacts } from "../../src/extraction/facts.ts";
import { extractorFor } from "../../src/extraction/source.ts";
import { overlay } from "../../src/graph/layer.ts";
import { relink } from "../../src/graph/relink.ts";
import { hashOf } from "../../src/indexing/text.ts";
import { Snapshot } from "../../src/graph/snapshot.ts";
import { languageOf, languageWith } from "../../src/languages/mod.ts";

export async function factsOf(text, language) {
  const extract = language ? await extractorFor(language.grammar) : extractText;
  return readFacts(extract(text));
}

const parsed = new Map();

async function parseOnce(text, language) {
  const key = hashOf(`${language?.grammar}:${text}`);
  if (!parsed.has(key)) parsed.set(key, await factsOf(text, language));
  return key;
}

/**
 * Links `texts`, which maps paths to contents, on top of an earlier result. Facts are handed over
 * only as the linker asks for them. `touched` has the paths that it linked.
 */
export async function linked(texts, earlier) {
  const paths = Object.keys(texts).sort();
  const files = [];
  for (const path of paths) {
    const language = languageOf(path, texts[path]);
    files.push({ path, language, factsKey: await parseOnce(texts[path], language) });
  }
  const before = (earlier?.files ?? []).map(({ path, factsKey }) => `${factsKey} ${path}`);
  const after = files.map(({ path, factsKey }) => `${factsKey} ${path}`);
  const atHand = new Set(
    [...new Set(before).symmetricDifference(new Set(after))].map((one) => one.split(" ")[0]),
  );
  const step = await relink(files, earlier, {
    factsOf: (key) => atHand.has(key) ? parsed.get(key) : undefined,
    fetch: (wanted) => wanted.forEach(({ factsKey }) => atHand.add(factsKey)),
    preludeOf: async ({ prelude }) =>
      parsed.get(await parseOnce(prelude.text, languageWith(prelude.grammar))),
    readManifest: ({ path }) => texts[path],
    pause() {},
  });
  return {
    ...earlier ? overlay(paths, earlier, step) : step,
    files,
    touched: step.graph.path.text.all,
  };
}

export async function graphOf(texts) {
  return new Snapshot((await linked(texts)).graph);
}

/** By symbol. */
export function idsIn(graph) {
  return Array.from(graph.tables.symbols.kind, (_, symbol) => graph.idOf(symbol));
}
