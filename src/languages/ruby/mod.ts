import { Flag, Role } from "../../extraction/facts.ts";
import { directoryOf, joinPath, nameOf, nearest } from "../../paths.ts";
import { lambdaOutline } from "../common.ts";
import type { Language, ModuleFinder, Project } from "../language.ts";
import { PRELUDE } from "./prelude.ts";
import { rules } from "./rules.ts";

const RUN_AS_SCRIPT = /__FILE__ == \$(0|PROGRAM_NAME)|\$(0|PROGRAM_NAME) == __FILE__/;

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
  read: (root, x) => {
    if (RUN_AS_SCRIPT.test(root.source)) x.facts.symbols.flags[0] |= Flag.Entry;
    x.visitChildren(root);
  },
  rules,
  deferredArguments: (node, x) =>
    node.field === "block" || node.type === "block_argument" ? lambdaOutline(x, 1) : undefined,
  roles: [[Role.Any, "constant"], [Role.Call, "method", "function"], [
    Role.Type | Role.Value,
    "class",
    "trait",
  ]],
  closedFunctions: true,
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
