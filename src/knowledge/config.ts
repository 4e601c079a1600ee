/** Configuration files, known by their names alone. Nothing here reads one. */
import { moduleId } from "../graph/ids.ts";
import type { View } from "../operations/service.ts";
import { directoriesAbove, nameOf } from "../paths.ts";
import { isCiFile } from "./ci.ts";
import { BUILD_TEXT } from "./documents.ts";

const ENDING =
  /\.(ya?ml|toml|json[c5]?|env|ini|cfg|conf|config|properties|xml|(cs|fs|vb)proj|gradle(\.kts)?)$/i;
const NAME =
  /^(\.env(\..+)?|(Docker|Container)file(\..+)?|(GNUm|M|m)akefile|Gemfile|setup\.py|go\.(mod|work)|\.editorconfig|\.\w+rc|[\w.-]+\.config(\.\w+)?\.[cm]?[jt]s)$/;

export interface Config {
  path: string;
  /** The id of its Python package, else its top folder, else `.` for the whole repository. */
  configures: string;
}

/** Files that the index leaves out, such as `.env`, are listed too. */
export function configsOf({ manifest, graph }: View): Config[] {
  const packageAt = (folder: string) => `${folder}/__init__.py`;
  return manifest.filter(({ path, skipped }) => skipped !== "nested repository" && isConfig(path))
    .map(({ path }) => {
      const folders = directoriesAbove(path).slice(0, -1);
      const own = folders.map(packageAt).find((entry) => graph.fileNumber(entry) !== undefined);
      return { path, configures: own ? moduleId(own) : folders.at(-1) ?? "." };
    });
}

function isConfig(path: string): boolean {
  return (ENDING.test(path) || NAME.test(nameOf(path)) || BUILD_TEXT.test(path)) && !isCiFile(path);
}
