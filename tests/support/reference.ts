/** The pages of docs/reference. Run as a program, it writes them. */
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { OPERATIONS } from "../../src/operations/mod.ts";
import { markdownOf } from "../../src/reference/markdown.ts";
import { referencesOf } from "../../src/reference/model.ts";
import { CHECKOUT, run } from "./project.ts";

/** Each page's path and text, as `deno fmt` leaves it. */
export function referencePages() {
  return Promise.all(
    referencesOf(OPERATIONS).map(async (reference) => {
      const { code, stdout, stderr } = await run(["fmt", "--ext=md", "-"], {
        cwd: CHECKOUT,
        input: markdownOf(reference),
      });
      assert.equal(code, 0, stderr);
      return { path: join(CHECKOUT, "docs/reference", `${reference.name}.md`), text: stdout };
    }),
  );
}

if (import.meta.main) {
  for (const { path, text } of await referencePages()) {
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeTextFileSync(path, text);
  }
}
