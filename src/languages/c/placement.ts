/** What surrounds a C or C++ declaration: its templates, its qualifier and its linkage. */
import type { Expr } from "../../extraction/expressions.ts";
import type { Definition, Extractor } from "../../extraction/extractor.ts";
import { Flag, Visibility } from "../../extraction/facts.ts";
import type { Node } from "../../extraction/syntax.ts";
import { qualifierOf } from "./types.ts";

/** By declaration: the `template <…>` around it. */
export const templates = new WeakMap<Node, Node>();

export function templateParameters(template: Node | undefined): { name: string }[] {
  return (template?.items("parameters") ?? []).map((parameter) => {
    const own = parameter.type.startsWith("template_template") ? parameter.last! : parameter;
    return {
      name: (own.get("name") ?? own.get("declarator") ?? own.find("type_identifier"))?.text ?? "",
    };
  });
}

export function readTemplate(node: Node, x: Extractor): void {
  x.typeParameters(templateParameters(templates.get(node)));
}

export function innermost(name: Node): Node {
  while (name.get("name")) name = name.get("name")!;
  return name;
}

/** What a name is private to: `static` and unnamed namespaces keep it to the translation unit. */
export function linkage(node: Node, x: Extractor): Pick<Definition, "flags" | "visibility"> {
  const isStatic = node.findAll("storage_class_specifier").some(({ text }) => text === "static");
  if (x.inType) return { flags: isStatic ? Flag.Static : 0 };
  const isInternal = isStatic || x.flags & Flag.Private;
  return isInternal ? { flags: Flag.Private, visibility: Visibility.Included } : { flags: 0 };
}

/** Runs `read` where a qualified name such as `a::B::name` is declared. */
export function atQualifier<T>(
  name: Node,
  x: Extractor,
  read: (name: Node, qualifier?: string) => T,
): T {
  let owner: Expr | undefined;
  const parts: string[] = [];
  for (; name.type === "qualified_identifier" && name.get("name"); name = name.get("name")!) {
    const scope = name.get("scope");
    owner = qualifierOf(scope, x, owner);
    if (scope) parts.push(innermost(scope).text);
  }
  const plain = /^template_/.test(name.type) ? name.first! : name;
  return owner ? x.extend(owner, () => read(plain, parts.join("."))) : read(plain);
}
