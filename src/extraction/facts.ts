/**
 * What one file says, read from its text alone. Facts name things but never resolve them, so they
 * can be stored under the file's hash and linked against any state of the repository.
 */
import { type Tables, unpack } from "../columns.ts";

/** Row 0 of `symbols` is the file's module and row 0 of `scopes` its top level. */
export const FACTS = {
  file: { problem: "text" },
  strings: { text: "text" },
  symbols: {
    name: "int",
    /** The type that a definition outside its type belongs to, such as a Go receiver. */
    qualifier: "int",
    kind: "int",
    flags: "int",
    parent: "int",
    docLine: "int",
    startLine: "int",
    line: "int",
    endLine: "int",
    signature: "text",
    doc: "text",
    /** An expression: a function's signature, a variable's value or an alias's target. */
    type: "int",
    /** A list of `Op.Variable` expressions. */
    typeParameters: "int",
    /** The scope of a type's or module's members. */
    scope: "int",
  },
  scopes: { parent: "int", kind: "int", symbol: "int", target: "int" },
  bindings: {
    scope: "int",
    name: "int",
    symbol: "int",
    expr: "int",
    roles: "int",
    visibility: "int",
    flags: "int",
  },
  bases: { scope: "int", expr: "int", line: "int" },
  exprs: { op: "int", a: "int", b: "int", c: "int" },
  sites: { kind: "int", expr: "int", name: "int", from: "int", line: "int" },
  /** The names of each symbol's local variables. */
  locals: { name: "int", symbol: "int" },
  /** Offsets into the decoded text. */
  regions: { kind: "int", start: "int", end: "int" },
  chunks: { symbol: "int", startLine: "int", endLine: "int", length: "int", postingsEnd: "int" },
  terms: { hash: "int" },
  postings: { term: "int", frequency: "int" },
} as const;

export type Facts = Tables<typeof FACTS>;

export function readFacts(bytes: Uint8Array): Facts {
  return unpack(FACTS, bytes);
}

export const KINDS = [
  "module",
  "function",
  "method",
  "constructor",
  "macro",
  "class",
  "struct",
  "interface",
  "trait",
  "enum",
  "namespace",
  "type",
  "variable",
  "constant",
  "field",
  "property",
] as const;
export type Kind = typeof KINDS[number];

/** What a symbol of some kind is to the linker. */
export type Category = "function" | "type" | "value";

export function categoryOf(kind: Kind): Category {
  switch (kind) {
    case "function":
    case "method":
    case "constructor":
    case "macro":
      return "function";
    case "variable":
    case "constant":
    case "field":
    case "property":
      return "value";
    default:
      return "type";
  }
}

export const Flag = {
  /** A prototype or overload signature, whose body is elsewhere. */
  Declaration: 1,
  Static: 2,
  /** Compiled only on an unusual platform or configuration. */
  Inactive: 4,
  Test: 8,
  Entry: 16,
  Private: 32,
  /** A type whose other parts may be declared elsewhere under the same name. */
  Partial: 64,
  /** A method whose receiver is its first argument when it is called through its type. */
  TakesSelf: 128,
  /** A function that is called as a method of its first parameter. */
  Extension: 256,
  Abstract: 512,
  /** Out of reach for code outside the files of its type. */
  Hidden: 1024,
  /** A wildcard in a type whose members come before the type's own. */
  Prepended: 2048,
  /** A method for receivers that it may not change, which can overload one for other receivers. */
  ReadOnly: 4096,
  /** Written in a mixin, but for the types that include it. */
  ForIncluders: 8192,
} as const;

/** The uses that a name is looked up for. Many languages keep these apart. */
export const Role = { Type: 1, Value: 2, Call: 4, Any: 7 } as const;

export const Visibility = {
  /** In scope, and a member of its module, namespace or type. */
  Open: 0,
  /** In scope only. */
  Scope: 1,
  /** A member only. */
  Member: 2,
  /** Open to its own file and the files that include it. */
  Included: 3,
  /** In scope in every file of the language. */
  Global: 4,
} as const;

export const ScopeKind = {
  Function: 0,
  Module: 1,
  /** Shared by every file that opens it. `target` is its dotted name. */
  Namespace: 2,
  Type: 3,
  /** More members for a type declared elsewhere. `target` is that type's expression. */
  Extension: 4,
} as const;

export const SiteKind = { Call: 0, Reference: 1, Import: 2 } as const;

export const REGION_KINDS = ["comment", "string", "unparsed"] as const;
export type RegionKind = typeof REGION_KINDS[number];

/** Member names with a meaning to the linker. No language can spell them. */
export const Special = {
  Wildcard: "*",
  Constructor: "<new>",
  /** What calling a value of the type calls. */
  Call: "<call>",
  /** Bound alone where a module lists what a wildcard takes from it, and before each such name. */
  Listed: "<listed>",
} as const;

/** The operators of expressions, with the meaning of their operands `a`, `b` and `c`. */
export const Op = {
  Unknown: 0,
  /** null, nil or None. */
  Nothing: 1,
  /** head, tail. The empty list is 0. */
  List: 2,
  /** name, scope. */
  Name: 3,
  /** object, name, scope. */
  Member: 4,
  /** As Member, but the object is named as a type or module. */
  Path: 5,
  /** specifier. */
  Module: 6,
  /** The namespace that holds all others. */
  Global: 7,
  /** name: a type of the language's prelude. */
  Builtin: 8,
  /** binding. */
  Declared: 9,
  /** scope: the module or type that it is the body of. */
  Scope: 10,
  /** scope: `this`. */
  Self: 11,
  /** scope, 1 in a static method where statics are separate: `super`. */
  Super: 12,
  /** value, name: a local variable. */
  Local: 13,
  /** callee, arguments, 1 if the receiver may not be changed. */
  Call: 14,
  /** type, arguments. */
  New: 15,
  /** type: a value of it. */
  Instance: 16,
  /** value: its type. */
  TypeOf: 17,
  /** generic, type arguments. */
  Apply: 18,
  /** items. */
  Tuple: 19,
  /** a or b. */
  Either: 20,
  /** a if the repository or the prelude tells what it is, else b. */
  Otherwise: 21,
  /** name, bound: a type parameter. */
  Variable: 22,
  /** parameters, result, 2 × the number of required parameters + 1 if variadic. */
  Function: 23,
  /** call, position: the type that the callee declares for that argument. */
  Expected: 24,
  /** function type, position. */
  Parameter: 25,
  /** name: looked up as something to call, without being called. */
  Callable: 26,
  /** value, name: a parameter, argument or tuple item that has a name. */
  Named: 27,
} as const;
