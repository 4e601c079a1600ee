/** RSpec and Minitest specs. An example group is a class that extends the group around it. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Role } from "../../extraction/facts.ts";
import { mixIn, readBody, readStatements, reopen } from "./classes.ts";
import { contextOf, instanceSide, withContext } from "./context.ts";
import { type Macro, macro } from "./macros.ts";
import { readBlock } from "./methods.ts";
import { type Call, callAt, isConstant, isName, nameIn } from "./syntax.ts";

const GROUP = /^[xf]?(describe|context|feature)$/;
const SHARED_GROUP = /^shared_(context|examples|examples_for)$/;
/** The prefix of the name under which a shared group is bound. */
const SHARED = "shared:";

/** Reads the call if it opens an example group. */
export function readExampleGroup(call: Call, x: Extractor): boolean {
  const { receiver, name, args, block, method } = call;
  const isShared = SHARED_GROUP.test(name);
  if (!block || !isShared && !GROUP.test(name)) return false;
  const { body, method: enclosing } = contextOf(x);
  if (receiver ? !/^(::)?RSpec$/.test(receiver.text) : enclosing) return false;
  const [subject] = x.visitAll(args);
  const isNested = body && (body.isExampleGroup || !body.isOpen) && !receiver;
  const outer = isNested ? x.expr.instance(x.expr.owner(x.typeScope)) : exampleGroup(x);
  const group = x.anonymousType(() =>
    readBody(x, { isOpen: true, isExampleGroup: true }, [[outer, method]], () => {
      if (isConstant(args[0])) provide("described_class", x.expr.function([], subject), x);
      readStatements(block, x);
    })
  );
  if (isShared && isName(args[0])) x.bind(SHARED + nameIn(args[0]), group);
  return true;
}

function exampleGroup(x: Extractor): Expr {
  return x.expr.builtin("ExampleGroup");
}

/** A spec's memoized values are as local as variables, so they have a type but no symbol. */
function provide(name: string, getter: Expr, x: Extractor): void {
  x.bind(name, getter, { roles: Role.Call });
}

export const specMacros: [string, Macro][] = [
  ...macro("let let! subject subject!", ({ name, args, block }, x) => {
    if (!block) return false;
    x.visitAll(args);
    const getter = withContext(x, instanceSide(x), {}, () => readBlock(block, x, UNKNOWN));
    if (isName(args[0])) provide(nameIn(args[0]), getter, x);
    if (name.startsWith("subject")) provide("subject", getter, x);
  }),
  ...macro("include_context include_examples", ({ args: [name] }, x) => {
    if (isName(name)) contextOf(x).body!.mixins.push([x.expr.name(SHARED + nameIn(name)), name]);
    return false;
  }),
];

/** Reads `RSpec.configure { |config| config.include Helpers }`, which every group inherits. */
export function readConfiguration({ receiver, name, block }: Call, x: Extractor): void {
  if (name !== "configure" || receiver?.text !== "RSpec" || !block) return;
  const config = block.items("parameters")[0]?.text;
  const includes = block.items("body").flatMap((statement) => callAt(statement) ?? [])
    .filter((call) => call.name === "include" && call.receiver?.text === config);
  reopen(exampleGroup(x), x, () => {
    for (const call of includes) mixIn({ ...call, args: call.args.filter(isConstant) }, x);
  });
}
