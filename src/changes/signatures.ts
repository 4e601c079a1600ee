/** Whether calls that were written for one signature still fit another. In doubt they do not. */
import type { Signature } from "./outline.ts";

/** The receiver, which no call passes in its brackets. */
const RECEIVER = /^(?:(&(?:'\w+?)?(?:mut)?)|mut)?(?:self|cls|this)(?::|$)/;
/** It takes any number of arguments, or marks where the named ones start. */
const REST = /^[*&]|\.\.\./;
/** In Python, the parameters before it cannot be named. */
const POSITIONAL_END = "/";
/** From the fewest callers to the most. */
const ACCESS = ["private", "protected", "", "internal", "pub(crate)", "pub", "public", "export"];
const NAMED_ARGUMENT = /^(\w+)(?:=(?![=>])|:(?!:))/;

export interface SignatureChange {
  before: Signature;
  after: Signature;
  /** Every call still fits: only annotations, defaults or optional parameters differ. */
  isCompatible: boolean;
}

export function compareSignatures(
  before: Signature | undefined,
  after: Signature | undefined,
): SignatureChange | undefined {
  if (!before || !after || before.parts.join("") === after.parts.join("")) return undefined;
  const [olds, news] = [before, after].map(parametersOf);
  const isCompatible = hasSameFrame(before, after) &&
    Math.min(unnamedIn(after), olds.length) <= unnamedIn(before) &&
    olds.every((old, i) => isSame(old, news[i]) && (isOptional(news[i]) || !isOptional(old))) &&
    news.slice(olds.length).every(isOptional);
  return { before, after, isCompatible };
}

/** False if no call can fit, which saves reading any. */
export function mayFit({ before, after }: SignatureChange): boolean {
  const required = parametersOf(after).filter((one) => !isOptional(one));
  return hasSameFrame(before, after) && required.length <= parametersOf(before).length;
}

/** `given` are a call's arguments, if they could be read. */
export function stillFits(
  { before, after, isCompatible }: SignatureChange,
  given: readonly string[] | undefined,
): boolean {
  if (isCompatible) return true;
  if (!given || !hasSameFrame(before, after) || given.some((one) => REST.test(one))) return false;
  const [olds, news] = [before, after].map(parametersOf);
  const filled = given.map((argument, position) => {
    const name = NAMED_ARGUMENT.exec(argument)?.[1];
    const [old, fresh] = [olds, news].map((all) =>
      name ? all.find((one) => nameOf(one) === name) : all[position]
    );
    if (name && news.indexOf(fresh!) < unnamedIn(after)) return undefined;
    const isRenamed = fresh && !olds.includes(fresh) && !news.includes(old!) && typeOf(fresh) &&
      typeOf(fresh) === typeOf(old ?? "");
    return old && (isSame(old, fresh) || isRenamed && olds.length === news.length)
      ? fresh
      : undefined;
  });
  return filled.every(Boolean) && news.every((one) => filled.includes(one) || isOptional(one));
}

/** Whether the number and names of some arguments suit the old parameters, and not the new ones. */
export function isOutdated({ before, after }: SignatureChange, given: readonly string[]): boolean {
  if (given.some((one) => /^\*|\.\.\./.test(one))) return false;
  // Through its type, a method is handed its receiver.
  const counts = receiverOf(after) !== undefined && RECEIVER.test(given[0] ?? "") ? [0, 1] : [0];
  const [old, fresh] = [before, after].map((signature) =>
    counts.some((skipped) => accepts(parametersOf(signature), given.slice(skipped)))
  );
  return old && !fresh;
}

function accepts(parameters: readonly string[], given: readonly string[]): boolean {
  const names = given.flatMap((one) => NAMED_ARGUMENT.exec(one)?.[1] ?? []);
  const count = given.length - names.length;
  const rest = parameters.findIndex((one) => REST.test(one) && isOptional(one));
  const positional = rest < 0 ? parameters : parameters.slice(0, rest);
  const takesAnyNumber = rest >= 0 && !/^\*(\*|$)/.test(parameters[rest]);
  const takesAnyName = parameters.some((one) => one.startsWith("**"));
  return (count <= positional.length || takesAnyNumber) &&
    (takesAnyName || names.every((name) => parameters.some((one) => nameOf(one) === name))) &&
    parameters.slice(Math.min(count, positional.length)).every((one) =>
      isOptional(one) || names.includes(nameOf(one))
    );
}

function parametersOf(signature: Signature): string[] {
  return signature.parameters.slice(receiverOf(signature) === undefined ? 0 : 1)
    .filter((one) => one !== POSITIONAL_END && one !== "void");
}

/** How it is borrowed, if at all. Undefined if there is none. */
function receiverOf({ parameters }: Signature): string | undefined {
  const match = RECEIVER.exec(parameters[0] ?? "");
  return match ? match[1] ?? "" : undefined;
}

/** How many parameters cannot be given by name. */
function unnamedIn(signature: Signature): number {
  const receivers = receiverOf(signature) === undefined ? 0 : 1;
  return Math.max(0, signature.parameters.indexOf(POSITIONAL_END) - receivers);
}

/** The modifiers, the receiver and the result. Access may widen, and a result may get a type. */
function hasSameFrame(before: Signature, after: Signature): boolean {
  const [[oldHead, oldList, oldTail], [newHead, , newTail]] = [before.parts, after.parts];
  const [was, is] = [oldHead, newHead].map((head) =>
    /^(private|protected|internal|public|pub(\(crate\))?|export)?/.exec(head)![0]
  );
  const isSameHead = oldHead.slice(was.length) === newHead.slice(is.length) &&
    ACCESS.indexOf(was) <= ACCESS.indexOf(is);
  return oldList !== "" && isSameHead && receiverOf(before) === receiverOf(after) &&
    (oldTail === newTail || !oldTail && /^(->|:)/.test(newTail));
}

/** Without its default. An `=` in brackets belongs to a type, a pattern or an annotation. */
function declarationOf(parameter: string): string {
  let depth = 0;
  for (const { 0: token, index } of parameter.matchAll(/[=-]>|[=([{<>}\])]/g)) {
    if (token === "=" && depth === 0) return parameter.slice(0, index);
    depth += Number("([{<".includes(token)) - Number(")]}>".includes(token));
  }
  return parameter;
}

/** Where it follows a colon. */
function typeOf(parameter: string): string | undefined {
  return /^[^:]*:(?!:)(.*)/.exec(declarationOf(parameter))?.[1];
}

function nameOf(parameter: string): string {
  return declarationOf(parameter).replace(/\??:.*/, "");
}

/** A parameter may get a type, or more types to choose from. */
function isSame(old: string, fresh = ""): boolean {
  const [was, is] = [typeOf(old), typeOf(fresh)];
  return declarationOf(old) === declarationOf(fresh) ||
    nameOf(old) === nameOf(fresh) && is !== undefined &&
      (was === undefined || `|${is}|`.includes(`|${was}|`));
}

function isOptional(parameter: string): boolean {
  return /^\*+([a-z_]\w*)?(:|$)|^(\w[\w.]*)?\.\.\.|^\w+\?(:|$)/.test(parameter) ||
    declarationOf(parameter) !== parameter;
}
