/** Builds a graph from texts, without a disk, a store or workers. */
import { extractCode, extractText } from "../../src/extraction/extract.ts";
import { readFacts } from "../../src/extraction/facts.ts";
import { parserFor } from "../../src/extraction/parser.ts";
import { buildSnapshot } from "../../src/graph/build.ts";
import { Snapshot } from "../../src/graph/snapshot.ts";
import { languageOf, languageWith } from "../../src/languages/mod.ts";

export async function factsOf(text, language) {
  const parse = language && await parserFor(language.grammar, text);
  return readFacts(language ? extractCode(text, language, parse) : extractText(text));
}

const preludes = new Map();

/** `texts` maps paths to contents. */
export async function graphOf(texts) {
  const files = [];
  const used = new Map();
  for (const path of Object.keys(texts).sort()) {
    const language = languageOf(path, texts[path]);
    files.push({ path, language, factsKey: path, facts: await factsOf(texts[path], language) });
    const family = language?.family;
    if (!family) continue;
    if (!preludes.has(family)) {
      preludes.set(
        family,
        await factsOf(family.prelude.text, languageWith(family.prelude.grammar)),
      );
    }
    used.set(family, preludes.get(family));
  }
  return new Snapshot(buildSnapshot(files, used, (path) => texts[path]));
}
