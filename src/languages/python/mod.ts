import type { Language } from "../language.ts";
import { pythonModules } from "./modules.ts";
import { PRELUDE } from "./prelude.ts";

export const python: Language = {
  name: "python",
  grammar: "python",
  endings: [".py", ".pyi", ".pyw"],
  family: {
    name: "python",
    prelude: { grammar: "python", text: PRELUDE },
    modules: pythonModules,
    callableTypes: true,
    copyingWildcards: true,
    topType: "object",
  },
};
