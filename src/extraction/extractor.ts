/**
 * The vocabulary in which a language's rules record what they see. One walk over the tree records
 * definitions, scopes and uses, and gives each expression node its `Expr`.
 */
import { append, type Draft, draft, Interner } from "../columns.ts";
import type { Reader } from "../languages/language.ts";
import { Comments } from "./documentation.ts";
import { type Expr, Expressions, NOTHING, UNKNOWN } from "./expressions.ts";
import {
  categoryOf,
  FACTS,
  Flag,
  type Kind,
  Op,
  Role,
  ScopeKind,
  SiteKind,
  Special,
  Visibility,
} from "./facts.ts";
import type { Lines } from "./lines.ts";
import { Locals } from "./locals.ts";
import { Sites } from "./sites.ts";
import { appendModule, appendSymbol } from "./symbols.ts";
import type { Node, Parse, Region } from "./syntax.ts";

export interface Definition {
  node: Node;
  name: Node;
  kind: Kind;
  /** The symbol's name, where it is not the text of `name`. */
  label?: string;
  /** The name that it is looked up by, where that is not the symbol's. */
  key?: string;
  /** One more name that it is looked up by. */
  also?: string;
  /** Where it starts, if attributes or decorators precede `node`. */
  start?: number;
  qualifier?: string;
  doc?: string;
  flags?: number;
  visibility?: number;
  /** The uses that it is found for, where they are not those of its kind. */
  roles?: number;
  /** The scope that it is declared in, if not the current one. */
  scope?: number;
}

export interface BindOptions {
  visibility?: number;
  roles?: number;
  flags?: number;
  scope?: number;
  symbol?: number;
}

export interface TypeParameter {
  name: string;
  bound?: () => Expr;
}

/** A function being read. Rules fill it in. */
export interface Signature {
  parameters: Expr[];
  required: number;
  variadic: boolean;
  /** The declared result type. */
  result: Expr | undefined;
  returned: Expr[];
  /** Turns the result into what a caller gets, such as a promise of it. */
  wrap: ((result: Expr) => Expr) | undefined;
}

export class Extractor {
  readonly facts: Draft<typeof FACTS> = draft(FACTS);
  readonly strings: Interner = new Interner();
  readonly expr: Expressions = new Expressions(this.strings);
  readonly locals: Locals = new Locals(this.expr, (name) => {
    this.facts.locals.name.push(this.strings.intern(name));
    this.facts.locals.symbol.push(this.symbol);
  });
  readonly sites: Sites;
  readonly regions: Region[] = [];
  /** The offsets of syntax that was not understood. */
  readonly errors: number[] = [];
  /** Spans of the text that only an unusual configuration compiles, apart and in order. */
  inactive: readonly { start: number; end: number }[] = [];
  /** The symbol that holds the code being read. */
  symbol = 0;
  /** Flags that every definition made from here on gets. */
  flags = 0;
  /** The innermost function. */
  signature: Signature | undefined;
  /** What `this` is here. */
  self: Expr = UNKNOWN;
  /** The body of the innermost type, or 0. */
  typeScope = 0;
  /** The body of the innermost module. */
  moduleScope = 0;

  #parse: Parse;
  #comments: Comments;
  #typeParameters: Expr[] = [];
  /** By symbol: the expression that names it. */
  #declared: Expr[] = [UNKNOWN];
  /** By name: the latest scope that used it while no local had it. */
  #freeIn = new Map<string, number>();
  #variables = new Map<string, { symbol: number; typed: boolean }>();

  constructor(readonly reader: Reader, readonly lines: Lines, parse: Parse) {
    this.#parse = parse;
    this.#comments = new Comments(lines);
    this.sites = new Sites(this);
    appendModule(this.facts, lines);
  }

  /** Parses the file, or a part of it again. See `Parse`. Nothing is recorded until `accept`. */
  parse(code: string, offset: number): { root: Node; broken: boolean; accept: () => void } {
    const { root, regions } = this.#parse(code, offset);
    const accept = () => {
      for (const region of regions) this.regions.push(region);
      this.#comments.add(regions);
    };
    return { root, broken: regions.some(({ kind }) => kind === "unparsed"), accept };
  }

  /** Applies a node's rule, or reads its children. `expected` is the type that its place wants. */
  visit(node: Node | undefined, expected: Expr = UNKNOWN): Expr {
    if (!node) return UNKNOWN;
    const rule = this.reader.rules[node.type];
    if (!rule) return this.visitChildren(node) ?? UNKNOWN;
    try {
      return rule(node, this, expected) ?? UNKNOWN;
    } catch (error) {
      // Error recovery can leave a node without a child that its grammar rule requires.
      if (!(error instanceof TypeError)) throw error;
      this.regions.push({ kind: "unparsed", start: node.start, end: node.end });
      this.errors.push(node.start);
      return UNKNOWN;
    }
  }

  visitChildren(node: Node | undefined): void {
    if (node) { for (const child of node.children) this.visit(child); }
  }

  visitAll(nodes: readonly Node[]): Expr[] {
    return nodes.map((node) => this.visit(node));
  }

  // Scopes

  get scope(): number {
    return this.expr.scope;
  }

  get inFunction(): boolean {
    return this.facts.scopes.kind[this.scope] === ScopeKind.Function;
  }

  /** Directly among a type's members. */
  get inType(): boolean {
    return this.typeScope !== 0 && this.scope === this.typeScope;
  }

  newScope(kind: number, target = 0, symbol = 0): number {
    return append(this.facts.scopes, { parent: this.scope, kind, symbol, target });
  }

  /** Runs `body` in `scope`, and restores every part of the context afterwards. */
  within<T>(scope: number, body: () => T): T {
    const { scope: outer, symbol, flags, signature, self, typeScope, moduleScope } = this;
    this.enter(scope);
    try {
      return body();
    } finally {
      this.expr.scope = outer;
      this.symbol = symbol;
      this.flags = flags;
      this.signature = signature;
      this.self = self;
      this.typeScope = typeScope;
      this.moduleScope = moduleScope;
    }
  }

  /** Makes `scope` current for the rest of the enclosing construct. */
  enter(scope: number): void {
    if (scope === this.scope) return;
    this.expr.scope = scope;
    const kind = this.facts.scopes.kind[scope];
    if (kind === ScopeKind.Module) this.moduleScope = scope;
    if (kind === ScopeKind.Type || kind === ScopeKind.Extension) {
      this.typeScope = scope;
      this.self = this.expr.self(scope);
    }
  }

  enterNamespace(dottedName: string): void {
    this.enter(this.newScope(ScopeKind.Namespace, this.strings.intern(dottedName)));
  }

  /** Runs `body` with more flags for the definitions that it makes. */
  flagged<T>(flags: number, body: () => T): T {
    return this.within(this.scope, () => {
      this.flags |= flags;
      return body();
    });
  }

  // Names

  /** Gives `name` a meaning in a scope, for the linker to find. */
  bind(name: string, expr: Expr, options: BindOptions = {}): number {
    return append(this.facts.bindings, {
      scope: options.scope ?? this.scope,
      name: this.strings.intern(name),
      symbol: options.symbol ?? 0,
      expr,
      roles: options.roles ?? Role.Any,
      visibility: options.visibility ?? Visibility.Open,
      flags: (options.flags ?? 0) | this.flags,
    });
  }

  /** Binds an imported name, and records the import at `node`. */
  import(name: string | undefined, expr: Expr, node: Node, options?: BindOptions): void {
    this.sites.add(SiteKind.Import, expr, node);
    if (name === undefined) return;
    this.bind(name, expr, options);
    if (this.inFunction && name !== Special.Wildcard) {
      this.locals.declare(name, expr, { alias: true });
    }
  }

  /** A use of a plain name. */
  identifier(node: Node, name: string = node.text): Expr {
    const local = this.locals.find(name);
    if (local && !local.alias) return this.expr.local(local.value, name);
    if (!local && this.reader.hoists) this.#freeIn.set(name, this.scope);
    return this.sites.refer(local ? local.value : this.expr.name(name), node, name);
  }

  /** Declares a local variable that functions defined before it may already have used. */
  hoist(name: string, value: Expr, typed = false): void {
    this.locals.declare(name, value, { typed });
    if (this.inFunction && (this.#freeIn.get(name) ?? 0) > this.scope) {
      this.bind(name, this.expr.local(value, name));
    }
  }

  /** A use of a type's name, which only a type parameter or a local type can shadow. */
  typeName(node: Node, name: string = node.text): Expr {
    const local = this.locals.find(name);
    if (local && this.expr.table.op[local.value] === Op.Variable && !local.typed) {
      return local.value;
    }
    return this.sites.refer(local?.alias ? local.value : this.expr.name(name), node, name);
  }

  /** A use of `object.name`. */
  member(object: Expr, name: Node | undefined): Expr {
    if (!name) return UNKNOWN;
    const { text } = name;
    return this.sites.refer(this.expr.member(object, text), name, text);
  }

  /** A use of `qualifier::name`. */
  path(qualifier: Expr, name: Node | undefined): Expr {
    return name ? this.sites.refer(this.expr.path(qualifier, name.text), name) : UNKNOWN;
  }

  // Calls

  /** A call of `callee`, whose name is at `node` unless an earlier use recorded a better place. */
  call(
    callee: Expr,
    node: Node,
    args: readonly Node[],
    op: number = Op.Call,
    isReadOnly = false,
  ): Expr {
    const site = this.sites.claim(callee, node);
    const { expr, reader: { deferredArguments } } = this;
    const deferred: number[] = [];
    const values = args.map((arg, position) => {
      const outline = deferredArguments?.(arg, this);
      if (outline !== undefined) deferred.push(position);
      return outline ?? this.visit(arg);
    });
    if (deferred.length) {
      // A lambda's parameter types come from the overload that the other arguments select.
      const outline = expr.make(op, callee, expr.list(values));
      for (const position of deferred) {
        values[position] = this.visit(args[position], expr.make(Op.Expected, outline, position));
      }
    }
    return this.sites.called(site, expr.make(op, callee, expr.list(values), Number(isReadOnly)));
  }

  construct(type: Expr, node: Node, args: readonly Node[]): Expr {
    const { op, a } = this.expr.table;
    return this.call(op[type] === Op.Instance ? a[type] : type, node, args, Op.New);
  }

  // Definitions

  /** Reads a function or lambda and returns its type. */
  function(read: (signature: Signature) => void, closed = false): Expr {
    const signature: Signature = {
      parameters: [],
      required: 0,
      variadic: false,
      result: undefined,
      returned: [],
      wrap: undefined,
    };
    this.within(this.newScope(ScopeKind.Function), () => {
      this.signature = signature;
      this.flags &= Flag.Test | Flag.Inactive;
      this.locals.branch(() => this.locals.block(() => read(signature), closed));
    });
    const { parameters, required, variadic, returned, wrap } = signature;
    const result = signature.result ?? (returned.length ? this.expr.anyOf(returned) : NOTHING);
    return this.expr.function(parameters, wrap?.(result) ?? result, required, variadic);
  }

  /** Adds a parameter to the current function. A variadic one has the type of one argument. */
  parameter(type: Expr, arity: "required" | "optional" | "variadic" = "required"): void {
    const signature = this.signature!;
    if (signature.variadic) return;
    signature.parameters.push(type);
    if (arity === "required") signature.required = signature.parameters.length;
    signature.variadic = arity === "variadic";
  }

  /** Declares the type parameters of the definition being read. */
  typeParameters(parameters: readonly TypeParameter[]): void {
    this.#typeParameters.push(...this.declareTypeVariables(parameters));
  }

  /** Puts type variables in scope. A bound may name any of them. */
  declareTypeVariables(parameters: readonly TypeParameter[]): Expr[] {
    for (const { name } of parameters) this.locals.declare(name, this.expr.variable(name));
    return parameters.map(({ name, bound }) => {
      const variable = this.expr.variable(name, bound?.());
      this.locals.declare(name, variable);
      return variable;
    });
  }

  returns(value: Expr): void {
    this.signature?.returned.push(value);
  }

  /** Records a definition. `read` reads its inside and returns its type. */
  define(definition: Definition, read?: (symbol: number) => Expr | void): Expr {
    const { symbols } = this.facts;
    const symbol = appendSymbol(this, definition, this.#comments);
    const { kind, key = definition.label ?? definition.name.text, scope, visibility } = definition;
    const roles = definition.roles ??
      this.reader.roles?.find((entry) => entry.includes(kind))?.[0] ??
      (categoryOf(kind) === "type" ? Role.Any : Role.Value | Role.Call);
    const flags = symbols.flags[symbol];
    const binding = this.bind(key, UNKNOWN, { symbol, roles, scope, visibility, flags });
    const declared = this.#declared[symbol] = this.expr.make(Op.Declared, binding);
    if (definition.also) this.bind(definition.also, UNKNOWN, { symbol, scope, visibility, flags });
    if (this.inFunction && scope === undefined) this.locals.declare(key, declared, { alias: true });
    if (!read) return declared;
    const outer = this.#typeParameters;
    this.#typeParameters = [];
    this.flagged(flags & (Flag.Test | Flag.Inactive), () => {
      this.symbol = symbol;
      symbols.type[symbol] = this.locals.block(() => read(symbol)) ?? UNKNOWN;
    });
    symbols.typeParameters[symbol] = this.expr.list(this.#typeParameters);
    this.#typeParameters = outer;
    return declared;
  }

  defineFunction(definition: Definition, read: (signature: Signature) => void): Expr {
    return this.define(definition, () => this.function(read, this.reader.closedFunctions));
  }

  /** `readHeader` reads type parameters and returns the bases; `readBody` reads the members. */
  defineType(
    definition: Definition,
    readHeader: () => readonly (readonly [Expr, Node])[] | void,
    readBody: () => void,
  ): Expr {
    return this.define(definition, (symbol) => {
      const bases = readHeader() ?? [];
      const scope = this.facts.symbols.scope[symbol] = this.newScope(ScopeKind.Type, 0, symbol);
      this.within(scope, () => {
        for (const [base, node] of bases) this.inherit(base, node);
        readBody();
      });
    });
  }

  /** A module that is nested in a file. */
  defineModule(definition: Definition, readBody: () => void): void {
    this.define(definition, (symbol) => {
      const scope = this.facts.symbols.scope[symbol] = this.newScope(ScopeKind.Module, 0, symbol);
      this.within(scope, readBody);
    });
  }

  /** A type without a name, such as an object literal's. Returns a value of it. */
  anonymousType(readBody: () => void): Expr {
    const scope = this.newScope(ScopeKind.Type);
    this.within(scope, readBody);
    return this.expr.instance(this.expr.owner(scope));
  }

  /** Reads more members for the type of `value`, which is declared elsewhere. */
  extend<T>(value: Expr, readBody: () => T): T {
    return this.within(this.newScope(ScopeKind.Extension, value), readBody);
  }

  /** Gives the current type a base. */
  inherit(base: Expr, node: Node): void {
    if (!base) return;
    this.sites.drop(base);
    const line = this.lines.lineAt(node.start);
    append(this.facts.bases, { scope: this.typeScope, expr: base, line });
  }

  /** A variable that assignment creates: the first defines it, and later ones add to its type. */
  assignVariable(definition: Definition, value: Expr, typed = false): void {
    const { scope = this.scope, name, flags = 0 } = definition;
    const key = `${scope} ${flags & Flag.Static} ${definition.label ?? name.text}`;
    const known = this.#variables.get(key);
    const { type } = this.facts.symbols;
    if (!known) {
      this.define(definition, (symbol) => {
        this.#variables.set(key, { symbol, typed });
        return value;
      });
      return;
    }
    this.sites.refer(this.#declared[known.symbol], definition.name);
    if (known.typed) return;
    type[known.symbol] = typed ? value : this.expr.either(type[known.symbol], value);
    known.typed = typed;
  }
}
