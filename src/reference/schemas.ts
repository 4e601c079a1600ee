/** The JSON Schemas of operations' inputs and outputs, with what they share set apart. */
import { z } from "zod";
import type { Operation } from "../operations/operation.ts";

export type Schema = z.core.JSONSchema.JSONSchema;

const COMPONENTS = "#/components/schemas/";

export interface Schemas {
  of: Map<Operation, { input: Schema; output: Schema }>;
  components: Record<string, Schema>;
}

export function schemasOf(operations: readonly Operation[]): Schemas {
  const outputs = converted(operations.map((one) => one.output()), "output");
  const inputs = converted(operations.map(({ input }) => input), "input");
  const components = { ...outputs.components, ...inputs.components };
  return {
    of: new Map(operations.map((operation, i) => [operation, {
      input: resolved(inputs.schemas[i], components),
      output: outputs.schemas[i],
    }])),
    components,
  };
}

export function referenceTo(component: string): Schema {
  return { $ref: COMPONENTS + component };
}

export function componentOf({ $ref }: Schema): string | undefined {
  return $ref?.slice(COMPONENTS.length);
}

export function resolved(schema: Schema, components: Record<string, Schema>): Schema {
  return components[componentOf(schema) ?? ""] ?? schema;
}

export function propertiesOf({ properties = {} }: Schema): [string, Schema][] {
  return Object.entries(properties as Record<string, Schema>);
}

/** The forms that a value may take, one level down. */
export function choicesOf(schema: Schema): Schema[] {
  const { type, anyOf = schema.oneOf } = schema;
  if (anyOf) return (anyOf as Schema[]).flatMap(choicesOf);
  return Array.isArray(type) ? type.map((one) => ({ ...schema, type: one })) : [schema];
}

/** All in one conversion, which finds what they share and refuses two shapes of one name. */
function converted(shapes: z.ZodType[], io: "input" | "output") {
  const whole = z.toJSONSchema(z.object({ ...shapes } as unknown as z.ZodRawShape), {
    io,
    unrepresentable: "any",
    override({ jsonSchema }) {
      // Replies may gain fields, which a generated client must let pass.
      if (io === "output" && jsonSchema.additionalProperties === false) {
        delete jsonSchema.additionalProperties;
      }
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  // A shape with defaults differs between a request and a reply. Zod numbers the recursive ones.
  const nameOf = (id: string) => id.replace("__schema", "Nested") + (io === "input" ? "Input" : "");
  const { properties, $defs = {} } = JSON.parse(
    JSON.stringify(whole),
    (key, value) =>
      key === "$ref" ? referenceTo(nameOf(value.replace("#/$defs/", ""))).$ref : value,
  );
  return {
    schemas: Object.values<Schema>(properties),
    components: Object.fromEntries(
      Object.entries<Schema>($defs).map(([id, schema]) => [nameOf(id), schema]),
    ),
  };
}
