/** A file that someone else has changed meanwhile, and that a restore therefore leaves as it is. */
export interface Kept {
  path: string;
  /** Where its content from before the patch is saved. Null if it had none. */
  original: string | null;
}

export function describeKept({ path, original }: Kept): string {
  const where = original ? ` What it held before the patch is in ${original}` : "";
  return `${path} was changed by someone else meanwhile, and is left as it is.${where}`;
}
