import { Role } from "../../extraction/facts.ts";
import { directoryOf, joinPath, nameOf, nearest } from "../../paths.ts";
import { lambdaOutline } from "../common.ts";
import type { Language, ModuleFinder, Project } from "../language.ts";
import { definitionRules } from "./definitions.ts";
import { expressionRules } from "./rules.ts";

/** Ruby has no way to spell types, so its prelude is written in TypeScript. */
const PRELUDE = `
class Object {
  dup(): this; clone(): this; freeze(): this; itself(): this; tap(block: (value: this) => any): this;
  then<R>(block: (value: this) => R): R; to_s(): String; inspect(): String; hash(); send(); public_send();
  "nil?"(); "is_a?"(); "kind_of?"(); "respond_to?"(); "instance_of?"(); "frozen?"(); "equal?"();
  instance_variable_get(); instance_variable_set(); instance_eval(); class_eval(); define_method();
  raise(); puts(); warn(); require(); lambda(); proc(); loop(); "block_given?"(); catch(); throw();
}
class String { split(): Array<String>; }
class Integer {}
class Symbol {}
class Hash {}
class Array<T> {
  first(): T; last(): T; pop(): T; shift(): T; sample(): T; "[]"(): T;
  each(block: (item: T) => any): this; each_with_index(block: (item: T) => any): this;
  select(block: (item: T) => any): this; reject(block: (item: T) => any): this;
  sort_by(block: (item: T) => any): this; find(block: (item: T) => any): T;
  "any?"(block: (item: T) => any); "all?"(block: (item: T) => any);
  map<R>(block: (item: T) => R): Array<R>; reverse(): this; compact(): this; uniq(): this; sort(): this;
}
`;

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
    separateStatics: true,
    topType: "Object",
  },
  rules: { ...definitionRules, ...expressionRules },
  deferredArguments: (node, x) => node.field === "block" ? lambdaOutline(x, 1) : undefined,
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
