import type { Language } from "../language.ts";
import { rustModules } from "./modules.ts";
import { PRELUDE } from "./prelude.ts";

export const rust: Language = {
  name: "rust",
  grammar: "rust",
  endings: [".rs"],
  family: {
    name: "rust",
    prelude: { grammar: "rust", text: PRELUDE },
    modules: rustModules,
    closedModules: true,
    callableTypes: true,
    associatedTypes: true,
    topType: "Any",
    derefMember: "Target",
  },
};
