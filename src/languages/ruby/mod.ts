import { directoryOf, joinPath, nameOf, nearest } from "../../paths.ts";
import type { Language, ModuleFinder, Project } from "../language.ts";
import { PRELUDE } from "./prelude.ts";

export const ruby: Language = {
  name: "ruby",
  grammar: "ruby",
  endings: [".rb", ".rake", ".gemspec", ".ru", "Rakefile", "Gemfile"],
  family: {
    name: "ruby",
    prelude: { grammar: "typescript", text: PRELUDE },
    modules: requiredFiles,
    sharedNamespace: () => "",
    implicitMembers: true,
    lexicalFirst: true,
    separateStatics: true,
    topType: "Object",
  },
};

/** Constants are global, so `require` only says which files depend on which. */
function requiredFiles(project: Project): ModuleFinder {
  const byName = Map.groupBy(project.paths, nameOf);
  return {
    find(specifier, from) {
      const file = specifier.replace(/(\.rb)?$/, ".rb");
      if (specifier.startsWith(".")) {
        return [joinPath(directoryOf(from), file)].find(project.hasFile);
      }
      const onLoadPath = (path: string) =>
        ["lib", "test", "spec"].some((root) => `/${path}`.endsWith(`/${root}/${file}`));
      return nearest(byName.get(nameOf(file))?.filter(onLoadPath) ?? [], from);
    },
  };
}
