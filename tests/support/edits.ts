/** Edits such as people make, picked by four numbers. */

const NAME = /[A-Za-z_]\w+/g;

/** `texts` maps paths to contents. */
export function applyEdit(texts, [kind, file, first, second]) {
  const pick = (items, number) => items[number % items.length];
  const paths = Object.keys(texts).sort();
  const path = pick(paths, file);
  const { [path]: text, ...others } = texts;
  const lines = text.split("\n");
  const at = first % lines.length;
  const donor = texts[pick(paths, second)];
  const name = pick(text.match(NAME) ?? ["x"], first);
  const withText = (text) => ({ ...others, [path]: text });
  return pick([
    () => withText(lines.toSpliced(at, 1).join("\n")),
    () => withText(lines.toSpliced(at, 1 + second % 12).join("\n")),
    () => withText(lines.toSpliced(second % lines.length, 0, lines[at]).join("\n")),
    () => withText(lines.toSpliced(at, 0, pick(donor.split("\n"), first)).join("\n")),
    () => withText(text.replace(name, pick(text.match(NAME) ?? ["y"], second))),
    () => withText(text.replaceAll(name, pick(donor.match(NAME) ?? ["y"], second))),
    () => withText(""),
    () => paths.length > 1 ? others : texts,
    () => ({ ...texts, [path.replace(/[^/]*$/, "a_$&")]: text }),
    () => ({ ...others, [pick(paths, second).replace(/[^/]*$/, path.split("/").at(-1))]: text }),
  ], kind)();
}
