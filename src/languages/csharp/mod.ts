import type { Language } from "../language.ts";
import { PRELUDE } from "./prelude.ts";
import { projects } from "./projects.ts";

export const csharp: Language = {
  name: "csharp",
  grammar: "c_sharp",
  endings: [".cs"],
  family: {
    name: "csharp",
    prelude: { grammar: "c_sharp", text: PRELUDE },
    modules: projects,
    sharedNamespace: () => "",
    namespaces: true,
    implicitMembers: true,
    overloads: true,
    separateInterfaces: true,
    invocableMembers: true,
    topType: "Object",
  },
};
