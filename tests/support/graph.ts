/** Builds a graph from texts, without a disk, a store or workers. */
import { extractText } from "../../src/extraction/extract.ts";
import { readFacts } from "../../src/extraction/facts.ts";
import { extractorFor } from "../../src/extraction/source.ts";
import { buildSnapshot } from "../../src/graph/build.ts";
import { Snapshot } from "../../src/graph/snapshot.ts";
import { languageOf, languageWith } from "../../src/languages/mod.ts";

export async function factsOf(text, language) {
  const extract = language ? await extractorFor(language.grammar) : extractText;
  return readFacts(extract(text));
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
