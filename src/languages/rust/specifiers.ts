/** Specifier prefixes: `mod a;` inside inline modules, and one with a `#[path]` attribute. */
export const DECLARED = "mod:";
export const AT_PATH = "path:";
