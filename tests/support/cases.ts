/** Reads the case files in tests/cases. Their format is described in resolution_test.ts. */
const FOLDER = new URL("../cases/", import.meta.url);

/** Each case as `{ name, texts }`, where `texts` maps paths to contents. */
export function readCases() {
  return [...Deno.readDirSync(FOLDER)].map(({ name }) => name).sort().flatMap((file) => {
    const [, ...parts] = Deno.readTextFileSync(new URL(file, FOLDER)).split(/^=== (.+)\n/m);
    return pairs(parts).map(([title, body]) => ({
      name: `${file.replace(".txt", "")}: ${title}`,
      texts: Object.fromEntries(pairs(body.split(/^--- (.+)\n/m).slice(1))),
    }));
  });
}

function pairs(items) {
  return Array.from({ length: items.length / 2 }, (_, i) => items.slice(2 * i, 2 * i + 2));
}
