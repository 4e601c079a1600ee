/** C and C++: one family in two grammars. */
import { directoryOf, joinPath, nameOf, nearest } from "../../paths.ts";
import type { Family, Language, ModuleFinder, Project } from "../language.ts";
import { PRELUDE } from "./prelude.ts";
import { SYSTEM_FUNCTIONS } from "./system.ts";

const family: Family = {
  name: "c",
  prelude: { grammar: "cpp", text: PRELUDE },
  modules: headers,
  sharedNamespace: () => "",
  namespaces: true,
  implicitMembers: true,
  overloads: true,
  implicitConversions: true,
  includes: true,
  systemFunctions: SYSTEM_FUNCTIONS,
  argumentLookup: true,
  callableTypes: true,
};

const CPP_ONLY =
  /^[ \t]*(namespace(\s+[\w:]+)?\s*\{|template\s*<|class\s+\w[^;(={]{0,200}\{|(public|private|protected)\s*:|using\s+(namespace\b|\w+\s*=))|\w::\w+[ <(&*]/m;

export const c: Language = {
  name: "c",
  grammar: "c",
  endings: [".c", ".h"],
  claims: (text) => !CPP_ONLY.test(text),
  family,
};

export const cpp: Language = {
  ...c,
  name: "cpp",
  grammar: "cpp",
  endings: [
    ".cpp",
    ".cc",
    ".cxx",
    ".c++",
    ".h",
    ".hpp",
    ".hh",
    ".hxx",
    ".h++",
    ".ipp",
    ".inl",
    ".tpp",
    ".tcc",
    ".cppm",
    ".ixx",
  ],
  claims: undefined,
};

/** The build's include path is not known, so a header is the nearest file whose path ends so. */
function headers(project: Project): ModuleFinder {
  const byName = Map.groupBy(project.paths, nameOf);
  return {
    find(specifier, from) {
      const isSystem = specifier.startsWith("<");
      const path = isSystem ? specifier.slice(1, -1) : specifier;
      const beside = joinPath(directoryOf(from), path);
      if (!isSystem && project.hasFile(beside)) return beside;
      const suffix = `/${path.replace(/^(\.\.?\/)+/, "")}`;
      const candidates = (byName.get(nameOf(path)) ?? []).filter((candidate) =>
        `/${candidate}`.endsWith(suffix) &&
        // `<string.h>` is the system's, unless the project has it in an include folder.
        (!isSystem || path.includes("/") ||
          /(^|\/)(include|inc|src)$|^$/.test(directoryOf(candidate)))
      );
      return nearest(candidates, from);
    },
  };
}
