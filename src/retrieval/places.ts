/** Finds the places that a text points to: stack frames, diagnostics, links, diffs and paths. */

export interface Place {
  /** As it is written, but with `/`. It may have a foreign prefix, or lack its folders. */
  path?: string;
  line?: number;
  /** The function's name, after the names that qualify it. */
  names: string[];
  /** For a stack frame: how many frames lie between it and the failure. */
  depth?: number;
}

/** The rest of a longer line is data. The patterns below are not linear, so this bounds them. */
const MAX_LINE_CHARS = 400;

const PATH = String
  .raw`(?<![\p{L}\p{N}_./\\@+~)-])(?<path>[\p{L}\p{N}_./\\@+~-]+\.[A-Za-z]\w{0,7})`;
const LINE = String.raw`(?<line>\d+)`;
/** The lines of traces, and whether the runtime prints the failing frame last. */
const FRAMES = ([
  // Python, IPython and pytest.
  [String.raw`File "(?<path>[^"]+)", line ${LINE}(?:, in (?<name>\S+))?`, true],
  [String.raw`${PATH}(?::${LINE}[:,])? in (?<name>[\w.<>]+)(?:\(|\s*$)`, true],
  // Ruby.
  [String.raw`${PATH}:${LINE}:in [\x60'](?:.* in )?(?<name>[^' ]+)'`],
  // C#.
  [String.raw`\bat (?<name>[^\s(]+)\(.*\) in (?<path>.+):line ${LINE}`],
  // Java, whose file lies in the folders of its package.
  [String
    .raw`\bat (?:\S*/)?(?<name>(?<folders>(?:[a-z_]\w*\.)*)[\w$.<>]+)\((?<path>\w+\.\w+):${LINE}\)`],
  // V8 and Valgrind, then Firefox and Safari.
  [String
    .raw`\b(?:at|by) (?:0x\w+: |async |new )?(?<name>[^\s(]+).*? \((?<path>[^()]+?):${LINE}[:)]`],
  [String.raw`^\s*(?<name>[\w$.<>/]*)@(?<path>\S+?):${LINE}:\d+\s*$`],
  // GDB and LLDB, then the sanitizers.
  [String.raw`#\d+:? +(?:0x\w+ (?:in |\S+\x60))?(?<name>[\w:~]+).* (?:at )?${PATH}:${LINE}`],
  // Go and Rust, which name the function on the line before; V8 without a name.
  [String.raw`^\s+(?:at )?(?<path>\S+\.\w+):${LINE}(?::\d+| \+0x\w+)?\s*$`],
  // C# without debug symbols.
  [String.raw`^\s*at (?<name>\w+\.[^\s(]+)\(`],
] as [string, boolean?][]).map(([source, failsLast = false]) => ({
  pattern: new RegExp(source, "u"),
  failsLast,
}));

/** Go's `pkg.(*T).Run(0x1)` and Rust's `7: krate::T::run::h0f`. */
const FUNCTION_LINE = /^\s*(?:\d+: +(?:0x\w+ - )?(?<rust>.+?)(?:::h\w{16})?|(?<go>\S+)\(.*\))\s*$/;
const MENTION = new RegExp(String.raw`${PATH}(?:(?::|#L|\(|\x60?,? line )${LINE})?`, "gu");
const DIFF_FILE = /^--- (?:a\/)?(\S+)/;
const DIFF_HUNK = /^@@ -(\d+)(?:,(\d+))? /;

export function placesIn(text: string): Place[] {
  const places: Place[] = [];
  const frames = { failsFirst: [] as Place[], failsLast: [] as Place[] };
  let patched: string | undefined;
  let previous = "";
  for (const whole of text.split(/\r?\n/)) {
    const line = whole.slice(0, MAX_LINE_CHARS);
    patched = DIFF_FILE.exec(line)?.[1] ?? patched;
    const hunk = patched && DIFF_HUNK.exec(line);
    const frame = frameIn(line, previous);
    if (hunk) {
      places.push({
        path: patched,
        line: Number(hunk[1]) + (Number(hunk[2] ?? 0) >> 1),
        names: [],
      });
    } else if (frame) {
      places.push(frame.place);
      frames[frame.failsLast ? "failsLast" : "failsFirst"].push(frame.place);
    } else if (!/^(---|\+\+\+|diff) /.test(line)) {
      for (const { groups } of whole.matchAll(MENTION)) places.push(placeFrom(groups!));
    }
    previous = line;
  }
  for (const trace of [frames.failsFirst, frames.failsLast.reverse()]) {
    trace.forEach((place, depth) => place.depth = depth);
  }
  return places;
}

function frameIn(line: string, previous: string): { place: Place; failsLast: boolean } | undefined {
  for (const { pattern, failsLast } of FRAMES) {
    const groups = pattern.exec(line)?.groups;
    if (!groups) continue;
    const above = "name" in groups ? undefined : FUNCTION_LINE.exec(previous)?.groups;
    const name = groups.name ?? above?.rust ?? above?.go;
    return { place: placeFrom({ ...groups, name }), failsLast };
  }
}

function placeFrom(
  { path, folders = "", line, name = "" }: Partial<Record<string, string>>,
): Place {
  return {
    path: path && folders.replaceAll(".", "/") + path.replace(/\\+/g, "/").replace(/\?.*/, ""),
    line: line ? Number(line) : undefined,
    names: name.replace(GENERATED_NAME, "").match(/[\p{L}_][\p{L}\p{N}_]*[?!]?/gu) ?? [],
  };
}

/** What compilers add to the name of a function for its closures, generics and state machines. */
const GENERATED_NAME =
  /(?<=>)[bd]__.*|<>c\w*|\[.*\]|lambda\$|\.func[\d.]+$|\{\{closure\}\}|<(?:anonymous|module|lambda|genexpr|\w+comp|(?:cl)?init)>/g;
