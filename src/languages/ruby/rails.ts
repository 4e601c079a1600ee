/** The macros of Rails that define methods or name them. */
import { UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Flag } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { constantNamed } from "./annotations.ts";
import { readStatements } from "./classes.ts";
import { classSide, instanceSide } from "./context.ts";
import { delegateAt, type Macro, macro, mention } from "./macros.ts";
import { defineAttributes, defineForwarder, defineGenerated, memberAt } from "./methods.ts";
import { type Call, isName, nameIn, option } from "./syntax.ts";

const CALLBACK = /^((\w+_)?(before|after|around)_\w+|validate|helper_method)$/;

export const railsMacros: [string, Macro][] = [
  ...macro("included prepended class_methods", ({ name, block }, x) => {
    if (!block) return false;
    x.flagged(
      Flag.ForIncluders | (name === "class_methods" ? Flag.Static : 0),
      () => readStatements(block, x),
    );
  }),
  ...macro("delegate", (call, x) => {
    const holder = option(call, "to");
    if (!holder) return false;
    const given = option(call, "prefix");
    const prefix = given?.type === "true" ? holder : given;
    for (const name of call.args.filter(isName)) {
      const label = (isName(prefix) ? `${nameIn(prefix)}_` : "") + nameIn(name);
      defineForwarder(memberAt(call.node, name, x, label), delegateAt(holder, x), name, x);
    }
  }),
  ...macro("class_attribute cattr_accessor mattr_accessor cattr_reader mattr_reader", (call, x) => {
    x.visitAll(call.args);
    x.visit(call.block);
    const names = call.args.filter(isName);
    const access = call.name.endsWith("reader") ? "reader" : "accessor";
    x.flagged(Flag.Static, () => defineAttributes(call.node, names, access, x));
    for (const name of names.map(nameIn).flatMap((name) => [name, `${name}=`])) {
      x.bind(name, x.expr.member(classSide(x), name));
    }
  }),
  // A relation answers to the class methods of its model, so the model stands for it.
  ...macro("scope", ({ node, args: [name, query] }, x) => {
    if (name?.type !== "simple_symbol" || !query || query.type === "pair") return false;
    defineGenerated({ ...memberAt(node, name, x), flags: Flag.Static }, x, () => {
      x.visit(query);
      return classSide(x);
    });
  }),
  ...macro("belongs_to has_one has_many has_and_belongs_to_many", defineAssociation),
];

function defineAssociation(call: Call, x: Extractor): boolean {
  const [name] = call.args;
  if (!isName(name)) return false;
  const isMany = call.name.endsWith("many");
  const given = option(call, "class_name");
  const derived = camelCase(isMany ? singular(nameIn(name)) : nameIn(name));
  const isElsewhere = given || option(call, "polymorphic") || option(call, "source");
  const className = isName(given) ? nameIn(given) : isElsewhere ? undefined : derived;
  const model = className ? constantNamed(className, x) : UNKNOWN;
  defineGenerated({ ...memberAt(call.node, name, x), also: `${nameIn(name)}=` }, x, () => {
    x.visitAll(call.args);
    x.visit(call.block);
    return x.expr.otherwise(isMany ? model : x.expr.instance(model), UNKNOWN);
  });
  return true;
}

function singular(plural: string): string {
  return plural.replace(/ies$/, "y").replace(/(?<=ss|x|[cs]h)es$|(?<!s)s$/, "");
}

function camelCase(name: string): string {
  return name.replace(/(?:^|_)(\w)/g, (_, letter) => letter.toUpperCase());
}

/** Records the methods that a call such as `before_action :a, if: :b` names. */
export function mentionCallbacks(call: Call, x: Extractor): void {
  const named: (Node | undefined)[] = ["if", "unless"].map((key) => option(call, key));
  if (CALLBACK.test(call.name)) named.push(...call.args);
  if (call.name === "rescue_from") named.push(option(call, "with"));
  for (const name of named) if (name?.type === "simple_symbol") mention(instanceSide(x), name, x);
}
