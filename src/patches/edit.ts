/** What a patch asks for, file by file. It holds none of the file's other text. */

export interface Hunk {
  /** Where its old lines start, counted from 0. Undefined if the header gives no number. */
  start: number | undefined;
  /** Each starts with a space, `-` or `+`. */
  lines: string[];
  /** Whether "No newline at end of file" follows the last old line, and the last new one. */
  oldLacksEnd: boolean;
  newLacksEnd: boolean;
}

export interface Edit {
  path: string;
  /** Without one, the file is created or changed, whichever fits. */
  action?: "create" | "modify" | "delete" | "rename" | "copy";
  /** The file that is renamed or copied. */
  from?: string;
  content?: string;
  hunks?: Hunk[];
  isExecutable?: boolean;
  /** The SHA-256 that the caller expects of the file as it is. */
  baseHash?: string;
}
