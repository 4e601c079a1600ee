import type { Language } from "../language.ts";
import { PRELUDE } from "./prelude.ts";

export const java: Language = {
  name: "java",
  grammar: "java",
  endings: [".java"],
  family: {
    name: "java",
    prelude: { grammar: "java", text: PRELUDE },
    sharedNamespace: () => "",
    namespaces: true,
    implicitMembers: true,
    overloads: true,
    phasedOverloads: true,
    topType: "Object",
  },
};
