/** JSON Schemas as people read them, in a notation like TypeScript's. */
import { choicesOf, componentOf, propertiesOf, type Schema } from "./schemas.ts";

const WIDTH = 100;

/** A type. With an `indent` it may take several lines, and has its fields' descriptions. */
export function notationOf(schema: Schema, indent?: string): string {
  const inner = (one: unknown) => notationOf(one as Schema, indent);
  const choices = choicesOf(schema);
  if (choices.length > 1) return [...new Set(choices.map(inner))].join(" | ");
  if (schema.allOf) return schema.allOf.map(inner).join(" & ");
  const [one = {}] = choices;
  const values = "const" in one ? [one.const] : one.enum;
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  if (one.prefixItems) return `[${one.prefixItems.map(inner).join(", ")}]`;
  if (one.type === "array") {
    const item = inner(one.items ?? {});
    return !item.startsWith("{") && item.includes(" | ") ? `(${item})[]` : `${item}[]`;
  }
  if (one.type === "object") return objectNotation(one, indent);
  return componentOf(one) ?? (one.type === "integer" ? "int" : one.type as string) ?? "any";
}

/** Such as `1 to 100`, or empty. */
export function limitsOf(schema: Schema): string {
  return choicesOf(schema).flatMap((one) => {
    const least = one.minimum ?? one.minLength ?? one.minItems;
    const most = one.maximum ?? one.maxLength ?? one.maxItems;
    const unit = one.type === "string" ? " characters" : one.type === "array" ? " items" : "";
    if (most !== undefined) return `${least === undefined ? "up" : least} to ${most}${unit}`;
    return least === undefined ? [] : unit && least === 1 ? "not empty" : `from ${least}${unit}`;
  }).join(" or ");
}

function objectNotation(schema: Schema, indent: string | undefined): string {
  const others = schema.additionalProperties;
  const properties = propertiesOf(schema);
  if (properties.length === 0) {
    const value = typeof others === "object" ? notationOf(others, indent) : "any";
    const key = (schema.propertyNames as Schema | undefined)?.enum?.join(" | ") ?? "key";
    return value === "any" ? "object" : `{[${key}]: ${value}}`;
  }
  const deeper = indent === undefined ? undefined : `${indent}  `;
  const fields = properties.map(([name, field]) => ({
    text: `${name}${schema.required?.includes(name) ? "" : "?"}: ${notationOf(field, deeper)}`,
    note: field.description,
  }));
  const line = `{${fields.map(({ text }) => text).join(", ")}}`;
  // Room is left for the name that stands before it.
  const fits = `${deeper}${line}`.length <= WIDTH - 20 && !line.includes("\n");
  if (deeper === undefined || fits && !fields.some(({ note }) => note)) return line;

  const lines: string[] = [];
  let isOpen = false;
  for (const { text, note } of fields) {
    const isPlain = !note && !text.includes("\n");
    if (isOpen && isPlain && `${lines.at(-1)} ${text},`.length <= WIDTH) {
      lines.push(`${lines.pop()} ${text},`);
    } else lines.push(`${deeper}${text},`.replace(/$/m, () => note ? ` // ${note}` : ""));
    isOpen = isPlain;
  }
  return ["{", ...lines, `${indent}}`].join("\n");
}
