/** JavaScript and TypeScript: one family in three grammars. */
import type { Family, Language } from "../language.ts";
import { javascriptModules } from "./modules.ts";
import { PRELUDE } from "./prelude.ts";

const family: Family = {
  name: "javascript",
  prelude: { grammar: "typescript", text: PRELUDE },
  modules: javascriptModules,
  separateStatics: true,
  looseGlobals: true,
  callableTypes: true,
  topType: "Object",
};

export const javascript: Language = {
  name: "javascript",
  grammar: "javascript",
  endings: [".js", ".jsx", ".mjs", ".cjs"],
  family,
};

export const typescript: Language = {
  ...javascript,
  name: "typescript",
  grammar: "typescript",
  endings: [".ts", ".mts", ".cts"],
};

export const tsx: Language = { ...typescript, grammar: "tsx", endings: [".tsx"] };
