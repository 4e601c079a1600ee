/** ES modules and CommonJS. */
import { type Expr, UNKNOWN } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Special, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import type { Rules } from "../language.ts";
import { declare, defineValue } from "./definitions.ts";
import { readInitial } from "./members.ts";

/** The member that holds what a CommonJS module assigned to `module.exports`. */
export const WHOLE_EXPORT = "module.exports";

const IMPORTED = { visibility: Visibility.Scope };
const EXPORTED = { visibility: Visibility.Member };

export const importRules: Rules = {
  import_statement: (node, x) => {
    const required = node.find("import_require_clause");
    const module = importModule((required ?? node).get("source"), x);
    if (required?.first) x.bind(required.first.text, wholeExport(module, x), IMPORTED);
    for (const clause of node.find("import_clause")?.children ?? []) {
      if (clause.type === "identifier") {
        x.import(clause.text, exportNamed(module, "default", x), clause, IMPORTED);
      } else if (clause.type === "namespace_import" && clause.first) {
        x.bind(clause.first.text, module, IMPORTED);
      }
      for (const { first, last } of clause.findAll("import_specifier")) {
        if (first) x.import(last!.text, exportNamed(module, unquote(first), x), first, IMPORTED);
      }
    }
  },

  export_statement: (node, x) => {
    const declaration = node.get("declaration");
    const isDefault = /\bexport\s+default\b/.test(node.before(declaration ?? node.get("value")));
    x.visitAll(node.getAll("decorator"));
    if (declaration) {
      const value = declare(declaration, x, isDefault ? Visibility.Scope : Visibility.Open, node);
      if (isDefault) x.bind("default", value, EXPORTED);
    } else if (isDefault) {
      exportValue("default", node.get("value")!, node, x);
    } else if (/^export\s*=/.test(node.before(node.first))) {
      exportValue(WHOLE_EXPORT, node.first!, node, x);
    } else {
      reexport(node, x);
    }
  },
};

function reexport(node: Node, x: Extractor): void {
  const module = importModule(node.get("source"), x);
  const clause = node.find("export_clause");
  const namespace = node.find("namespace_export")?.first;
  if (module && !clause) x.bind(namespace?.text ?? Special.Wildcard, module, EXPORTED);
  for (const { first, last } of clause?.children ?? []) {
    if (!first) continue;
    if (module) x.import(unquote(last!), exportNamed(module, unquote(first), x), first, EXPORTED);
    else x.bind(unquote(last!), x.identifier(first), EXPORTED);
  }
}

/** `export default value`, `module.exports = value` or `exports.name = value`. */
export function exportValue(
  key: string,
  value: Node,
  statement: Node,
  x: Extractor,
  name?: Node,
): Expr {
  const options = { ...EXPORTED, scope: x.moduleScope };
  const isAlias = /^(identifier|member_expression|assignment_expression)$/.test(value.type) ||
    isImport(value) || !name && value.type === "object";
  const own = name ?? value.get("name");
  if (isAlias) return bindExport(key, readInitial(value, x), x);
  const result = defineValue(
    {
      node: statement,
      name: own ?? statement,
      label: own ? unquote(own) : "default",
      key,
      kind: "constant",
      ...options,
    },
    value,
    x,
  );
  if (key === WHOLE_EXPORT) x.bind(Special.Wildcard, result, options);
  return result;
}

export function bindExport(key: string, value: Expr, x: Extractor): Expr {
  const options = { ...EXPORTED, scope: x.moduleScope };
  x.bind(key, value, options);
  if (key === WHOLE_EXPORT) x.bind(Special.Wildcard, value, options);
  return value;
}

/** What `exports` and `module.exports` hold. */
export function ownExports(x: Extractor): Expr {
  return wholeExport(x.expr.owner(0), x);
}

/** `import("m")` in a type, which the parser is shown as one name. */
export function isImportType(name: string): boolean {
  return name.startsWith("import(");
}

export function specifierOf(importType: string): string {
  return importType.slice('import("'.length, -'")'.length);
}

export function importType(node: Node, x: Extractor): Expr {
  const module = x.expr.module(specifierOf(node.text));
  x.import(undefined, module, node);
  return module;
}

/** Whether the value is `require(…)`, `await import(…)` or a member of one. */
export function isImport(node: Node | undefined): boolean {
  if (node?.type === "await_expression" || node?.type === "member_expression") {
    return isImport(node.first);
  }
  if (node?.type !== "call_expression") return false;
  if (node.first!.type !== "import" && node.first!.text !== "require") return false;
  const [source] = node.items("arguments");
  return source?.type === "string" ||
    source?.type === "template_string" && !source.find("template_substitution");
}

export function importModule(source: Node | undefined, x: Extractor): Expr {
  if (!source) return UNKNOWN;
  const module = x.expr.module(unquote(source));
  x.import(undefined, module, source);
  return module;
}

export function wholeExport(module: Expr, x: Extractor): Expr {
  return x.expr.otherwise(x.expr.member(module, WHOLE_EXPORT), module);
}

export function exportNamed(module: Expr, name: string, x: Extractor): Expr {
  const member = x.expr.member(module, name);
  return name === "default" ? x.expr.otherwise(member, wholeExport(module, x)) : member;
}

export function unquote(node: Node): string {
  return node.type === "string" || node.type === "template_string"
    ? node.text.slice(1, -1)
    : node.text;
}
