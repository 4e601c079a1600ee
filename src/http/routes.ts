/** An operation's routes, taken apart for the router and for OpenAPI. */
import type { Operation } from "../operations/operation.ts";

const PARAMETER = /:(\w+)(?:\([^)]*\))?/g;

export interface Route {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** As the router takes it: `/symbol/:symbol`. */
  pattern: string;
  /** As OpenAPI writes it: `/symbol/{symbol}`. */
  path: string;
  parameters: string[];
  hasBody: boolean;
}

export function routesOf({ routes = [] }: Operation): Route[] {
  return routes.map((route) => {
    const [method, pattern] = route.split(" ") as [Route["method"], string];
    return {
      method,
      pattern,
      path: pattern.replace(PARAMETER, "{$1}"),
      parameters: Array.from(pattern.matchAll(PARAMETER), ([, name]) => name),
      hasBody: method !== "GET" && method !== "DELETE",
    };
  });
}
