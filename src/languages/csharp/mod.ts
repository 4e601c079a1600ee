import { UNKNOWN } from "../../extraction/expressions.ts";
import { Role } from "../../extraction/facts.ts";
import { directoriesAbove, directoryOf, joinPath } from "../../paths.ts";
import { lambdaOutline } from "../common.ts";
import { flattenConditionals } from "../conditionals.ts";
import type { Language, ModuleFinder, Project } from "../language.ts";
import { definitionRules } from "./definitions.ts";
import { PRELUDE } from "./prelude.ts";
import { expressionRules, lambdaParameters } from "./rules.ts";

/** `class Name;` is newer than the grammar, which wants braces. */
const EMPTY_TYPE = /^([ \t]*(?:\w+ )*(?:class|struct|interface) [^{};\n]+);\s(?![ \t]*#)/gm;

export const csharp: Language = {
  name: "csharp",
  grammar: "c_sharp",
  endings: [".cs"],
  family: {
    name: "csharp",
    prelude: { grammar: "c_sharp", text: PRELUDE },
    modules: projects,
    sharedNamespace: () => "",
    implicitMembers: true,
    overloads: true,
    topType: "Object",
  },
  prepare: (text, x) =>
    flattenConditionals(
      text.replace(EMPTY_TYPE, "$1{}"),
      x,
      (name) => /^(NETFRAMEWORK|NET[2-4]\d+$|NETSTANDARD)/.test(name) ? false : undefined,
    ),
  rules: { ...definitionRules, ...expressionRules },
  deferredArguments: ({ last }, x) =>
    last?.type === "lambda_expression"
      ? lambdaOutline(x, lambdaParameters(last).length)
      : last?.type === "implicit_object_creation_expression"
      ? UNKNOWN
      : undefined,
  roles: [[Role.Type, "class", "struct", "interface", "enum", "type"]],
};

/** A file belongs to the nearest `.csproj`, whose `<Using>` items are imports of all its files. */
function projects(project: Project): ModuleFinder {
  const manifests = Map.groupBy(
    project.paths.filter((path) => path.endsWith(".csproj")),
    directoryOf,
  );
  const projectOf = (path: string) =>
    directoriesAbove(path).find((directory) => manifests.has(directory)) ?? "";
  const imports = new Map([...manifests].map(([directory, paths]) => {
    const shared = directoriesAbove(paths[0]).map((above) =>
      joinPath(above, "Directory.Build.props")
    );
    const text = [...paths, ...shared].map((path) => project.read(path) ?? "").join();
    return [
      directory,
      Array.from(text.matchAll(/<Using\s+Include="([\w.]+)"\s*\/>/g), ([, name]) => name),
    ];
  }));
  return {
    find: () => undefined,
    projectOf,
    projectImports: (path) => imports.get(projectOf(path)) ?? [],
  };
}
