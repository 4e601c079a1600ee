/** Whether calls that were written for one signature still fit another. In doubt they do not. */
import type { Signature } from "./outline.ts";

/** The receiver, which no call passes in its brackets. */
const RECEIVER = /^(&(mut)?|mut)?(self|cls|this)(:|$)/;
/** It takes any number of arguments, or marks where the named ones start. */
const REST = /^[*/&]|\.\.\./;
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
    const isRenamed = fresh && !olds.includes(fresh) && !news.includes(old!) && typeOf(fresh) &&
      typeOf(fresh) === typeOf(old ?? "");
    return old && (isSame(old, fresh) || isRenamed && olds.length === news.length)
      ? fresh
      : undefined;
  });
  return filled.every(Boolean) && news.every((one) => filled.includes(one) || isOptional(one));
}

function parametersOf({ parameters }: Signature): string[] {
  return parameters.slice(RECEIVER.test(parameters[0] ?? "") ? 1 : 0);
}

/** The modifiers and the result. One that had no annotation may get one. */
function hasSameFrame(
  { parts: [oldHead, oldList, oldTail] }: Signature,
  { parts: [newHead, , newTail] }: Signature,
): boolean {
  return oldList !== "" && oldHead === newHead &&
    (oldTail === newTail || !oldTail && /^(->|:)/.test(newTail));
}

/** Without its default. */
function declarationOf(parameter: string): string {
  return parameter.replace(/=(?!>).*/, "");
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
  return /^[*/]|^\.\.\.|\w\.\.\.|^\w+\?|=(?!>)/.test(parameter);
}
