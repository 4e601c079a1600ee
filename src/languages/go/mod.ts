import { directoryOf } from "../../paths.ts";
import type { Language } from "../language.ts";
import { goModules, packageKey } from "./modules.ts";
import { PRELUDE } from "./prelude.ts";

export const go: Language = {
  name: "go",
  grammar: "go",
  endings: [".go"],
  family: {
    name: "go",
    prelude: { grammar: "go", text: PRELUDE },
    modules: goModules,
    sharedNamespace: (path) => packageKey(directoryOf(path)),
    namespaces: true,
    structuralInterfaces: true,
    embedding: true,
  },
};
