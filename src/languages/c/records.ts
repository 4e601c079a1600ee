/** C and C++ structs, classes, unions and enums. */
import type { Expr } from "../../extraction/expressions.ts";
import type { Extractor } from "../../extraction/extractor.ts";
import { Flag, Role, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { basesOf } from "../common.ts";
import { atQualifier, linkage, readTemplate, templates } from "./placement.ts";
import { specializationKey, typeOf } from "./types.ts";

/** Defines a struct, class, union or enum, and returns a value of it. */
export function defineRecord(node: Node, x: Extractor, adopted?: { node: Node; name: Node }): Expr {
  const isEnum = node.type === "enum_specifier";
  const isScoped = isEnum && /^enum\s+(class|struct)\b/.test(node.before(node.first));
  const outer = x.scope;
  const readBody = () => {
    if (!isEnum) return x.visitChildren(node.get("body"));
    x.inherit(x.expr.builtin("_int"), node);
    for (const enumerator of node.items("body")) {
      const name = enumerator.get("name");
      if (!name) continue;
      const value = x.expr.instance(x.expr.owner(x.scope));
      const constant = x.define({ node: enumerator, name, kind: "constant" }, () => {
        x.visit(enumerator.get("value"));
        return value;
      });
      if (!isScoped) {
        x.bind(name.text, constant, {
          scope: outer,
          roles: Role.Value,
          visibility: Visibility.Included,
        });
      }
    }
  };
  const named = adopted?.name ?? node.get("name");
  if (!named) return x.anonymousType(readBody);
  const kind = isEnum ? "enum" : node.type === "class_specifier" ? "class" : "struct";
  const { flags, visibility } = linkage(node, x);
  // A specialization must not be taken for its template. A full one is found by its arguments,
  // and a partial one stands in only where the template has no body of its own.
  let last = named;
  while (last.type === "qualified_identifier" && last.get("name")) last = last.get("name")!;
  const isSpecial = last.type === "template_type";
  const isFull = isSpecial && templates.get(node)?.items("parameters").length === 0;
  return atQualifier(named, x, (name, qualifier) =>
    x.expr.instance(x.defineType(
      {
        node: adopted?.node ?? node,
        name,
        qualifier,
        kind,
        visibility,
        key: isFull ? specializationKey(last) : undefined,
        flags: flags! | (isSpecial && !isFull ? Flag.Inactive : 0),
        start: templates.get(node)?.start,
      },
      () => {
        readTemplate(node, x);
        const bases = node.find("base_class_clause")?.children.filter(({ type }) =>
          /identifier$|_type$/.test(type)
        );
        return basesOf(bases ?? [], (base) => typeOf(base, x));
      },
      () => {
        if (isSpecial) x.bind(name.text, x.expr.owner(x.scope), { visibility: Visibility.Scope });
        readBody();
      },
    )));
}
