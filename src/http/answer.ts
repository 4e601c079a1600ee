/** Runs an operation on what a request's path, query string, headers and body say. */
import type { Request } from "@oak/oak";
import { ServiceError } from "../errors.ts";
import {
  baseType,
  callAs,
  fromText,
  type Operation,
  perform,
  validate,
} from "../operations/operation.ts";
import type { Call, Service } from "../operations/service.ts";
import { invalidBody, readJson } from "./guards.ts";
import type { Route } from "./routes.ts";

type Values = Record<string, unknown>;

/** `captures` are the path's parameters as they were sent. The path wins, and then the body. */
export async function answer(
  service: Service,
  operation: Operation,
  { parameters, hasBody }: Route,
  request: Request,
  captures: string[],
): Promise<unknown> {
  const body = hasBody ? await readJson(request) : {};
  const { searchParams, search } = request.url;
  const call = callFor(service, request.headers, searchParams.getAll("tenant_id"), body);
  const query = queryOf(operation, search);
  const path = Object.fromEntries(parameters.map((name, i) => [name, decoded(captures[i], name)]));
  // A generated client sends null for what it was not given, which must not hide the query's value.
  const given = Object.entries(body).filter(([name, value]) =>
    value !== null || !Object.hasOwn(query, name)
  );
  const values = {
    ...fromText(operation, query),
    ...Object.fromEntries(given),
    ...fromText(operation, path),
  };
  const whereIs = (name: string) => {
    if (parameters.includes(name)) return "path";
    return !hasBody || Object.hasOwn(query, name) && (body[name] ?? null) === null
      ? "query"
      : "body";
  };
  return await perform(operation, validate(operation, values, whereIs), call).catch((error) => {
    if (!(error instanceof ServiceError) || error.status !== 422 || error.data.detail) throw error;
    // Every 422 has a list for its `detail`, also where a handler has found the fault.
    const { field, ...data } = error.data as { field?: string };
    const loc = field ? [whereIs(field), field] : [whereIs("")];
    const detail = [{ loc, msg: error.message, type: "value_error" }];
    throw new ServiceError(error.code, error.message, { data: { ...data, detail } });
  });
}

/** The operation's inputs in a query string. A list repeats its name; of others the last counts. */
function queryOf({ input: { shape } }: Operation, search: string): Values {
  // With its percent signs escaped, the string is split but not decoded.
  const encoded = new URLSearchParams(search.replaceAll("%", "%25"));
  const byName = Map.groupBy(encoded, ([name]) => decoded(name, "A name in the query string"));
  return Object.fromEntries(
    byName.entries().filter(([name]) => Object.hasOwn(shape, name)).map(([name, pairs]) => {
      const all = pairs.map(([, value]) => decoded(value, name));
      return [name, baseType(shape[name]) === "array" ? all : all.at(-1)];
    }),
  );
}

/** As in a browser, a % that starts no escape stands for itself. */
function decoded(text: string, field: string): string {
  try {
    return text.replace(/(%[\da-f]{2})+/gi, decodeURIComponent);
  } catch (cause) {
    throw new ServiceError("bad_request", `${field} is not percent-encoded UTF-8`, { cause });
  }
}

/** An empty header is a bad name, not the default: it is what an unset variable sends. */
function callFor(
  service: Service,
  headers: Headers,
  inQuery: string[],
  { tenant_id: inBody = "default" }: Values,
): Call {
  if (typeof inBody !== "string") {
    throw invalidBody("tenant_id must be a string", "string_type", "tenant_id");
  }
  const inHeader = headers.get("x-tenant-id");
  const names = new Set([...inQuery, inBody].filter((name) => name !== "default"));
  if (inHeader !== null) names.add(inHeader);
  if (names.size > 1) {
    throw new ServiceError(
      "bad_request",
      "The request names different tenants in X-Tenant-ID or tenant_id",
    );
  }
  const [name = "default"] = names;
  return callAs(service, name, inHeader === null ? "tenant_id" : "X-Tenant-ID");
}
