import * as fc from "fast-check";
import { countTokens as libraryCount, decode } from "gpt-tokenizer/encoding/o200k_base";
import assert from "node:assert/strict";
import { countTokens } from "../src/retrieval/o200k.ts";
import { readCases } from "./support/cases.ts";

function compare(text) {
  assert.equal(countTokens(text), libraryCount(text, { disallowedSpecial: new Set() }), text);
}

Deno.test("source code counts as the library's own entry point counts it", () => {
  for (const { texts } of readCases()) Object.values(texts).forEach(compare);
  ["", "<|endoftext|>", "\uFEFFusing System;", "a\uD800b", "=".repeat(500)].forEach(compare);
});

Deno.test("so does every token of the vocabulary", () => {
  for (let rank = 0; rank < 199_998; rank++) compare(decode([rank]));
});

Deno.test("so does text in any script", () => {
  const tokens = fc.array(fc.nat(199_997), { maxLength: 30 }).map((ranks) => decode(ranks));
  const texts = ["binary", "grapheme", "grapheme-ascii"].map((unit) => fc.string({ unit }));
  fc.assert(fc.property(fc.oneof(tokens, ...texts), compare), { seed: 5, numRuns: 3000 });
});
