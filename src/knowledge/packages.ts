/** The names that manifests give to folders. Documents use them, and ids do not hold them. */
import { filesMentioning } from "../graph/occurrences.ts";
import type { View } from "../operations/service.ts";
import { directoryOf, nameOf } from "../paths.ts";

/** By manifest: the last part of its package's name, and the files that can belong to that. */
const MANIFESTS = new Map([
  ["go.mod", { name: /^module +(?:\S*?\/)??([^/\s]+)(?:\/v\d+)? *$/m, files: /\.go$/ }],
  ["Cargo.toml", { name: /^name *= *"([^"]+)"/m, files: /\.rs$/ }],
  ["package.json", { name: /"name" *: *"(?:@[^/"]+\/)?([^"]+)"/, files: /\.[cm]?[jt]sx?$/ }],
]);

export function packagesNamed(
  { graph, sources }: View,
  name: string,
): { folder: string; files: RegExp }[] {
  return filesMentioning(graph, name.split("_")[0]).flatMap((file) => {
    const manifest = MANIFESTS.get(nameOf(graph.paths[file]));
    return manifest?.name.exec(sources(file).source)?.[1].replaceAll("-", "_") === name
      ? [{ folder: directoryOf(graph.paths[file]), files: manifest.files }]
      : [];
  });
}
