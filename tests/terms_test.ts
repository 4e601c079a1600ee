import * as fc from "fast-check";
import assert from "node:assert/strict";
import { eachTerm, termsOf, wordsOf } from "../src/retrieval/terms.ts";

Deno.test("the terms found in place are those of the text's words, in any script", () => {
  const pieces = [..."aZ_9 .\né\u0301漢𠮷😀→٣", "parseHTTP", "x".repeat(90), "\uD800"];
  const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 40 });
  fc.assert(
    fc.property(text, text, text, (before, middle, after) => {
      const found = [];
      const start = before.length + 1;
      const end = start + middle.length;
      eachTerm(`${before}\n${middle}\n${after}`, (term) => found.push(term), start, end);
      assert.deepEqual(found, wordsOf(middle).flatMap((word) => termsOf(word)));
    }),
    { seed: 5, numRuns: 3000 },
  );
});
