/** Checks real replies against the `output` of their operations. */
import assert from "node:assert/strict";
import { z } from "zod";
import { OPERATIONS } from "../../src/operations/mod.ts";

const strictShapes = new Map();

/**
 * Asserts that a reply has its operation's shape and no undeclared field, and returns it. `which` is
 * an operation, the name of its tool or command, or a request such as `GET /symbol/pay?depth=2`.
 */
export function assertOutput(which, reply) {
  const operation = typeof which === "string" ? operationFor(which) : which;
  const label = typeof which === "string" ? which : operation.summary;
  assert.ok(operation, `${label} names no operation`);
  if (!strictShapes.has(operation)) {
    // Zod's objects let other fields pass, but their JSON Schema does not.
    const schema = z.toJSONSchema(operation.output(), { unrepresentable: "any" });
    strictShapes.set(operation, z.fromJSONSchema(schema));
  }
  const sent = JSON.parse(JSON.stringify(reply));
  // `perform` adds these two, and an operation may have a `stale` of its own.
  const { stale, stale_reason, ...own } = sent;
  const forms = stale === true && typeof stale_reason === "string"
    ? [own, { ...own, stale }, sent]
    : [sent];
  const results = forms.map((form) => strictShapes.get(operation).safeParse(form));
  if (results.some(({ success }) => success)) return reply;
  const faults = JSON.stringify(results[0].error.issues).slice(0, 2000);
  assert.fail(`The reply of ${label} departs from its output: ${faults}`);
}

/** The first match, as in the router. */
function operationFor(name) {
  const [method, path] = name.split(" ");
  const takes = (route) =>
    route.startsWith(`${method} `) &&
    new URLPattern({ pathname: route.split(" ")[1] }).test(path, "http://localhost");
  return OPERATIONS.find(({ tool, command, routes }) =>
    path ? routes?.some(takes) : tool?.name === name || command?.name === name
  );
}
