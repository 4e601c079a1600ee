/** REST over Oak: a route for each operation that has one. */
import { Application, type Context, Router } from "@oak/oak";
import { setTimeout as delay } from "node:timers/promises";
import { asServiceError, messageOf, ServiceError } from "../errors.ts";
import { OPERATIONS } from "../operations/mod.ts";
import { baseType, fromText, type Operation, perform, validate } from "../operations/operation.ts";
import type { Service } from "../operations/service.ts";
import { listenAddress, urlHost } from "../settings.ts";
import { isLoopback, readJson, refuseForeign, tenantOf } from "./guards.ts";

/** Serves until the process ends. */
export async function serve(service: Service): Promise<void> {
  const { host, port: wanted } = listenAddress();
  if (!isLoopback(host)) {
    throw new ServiceError(
      "bad_request",
      `REPOGRAPH_HOST is ${host}, but the server has no authentication and binds loopback only`,
    );
  }
  const router = new Router();
  for (const operation of OPERATIONS) {
    for (const route of operation.routes ?? []) {
      const [method, path] = route.split(" ");
      router.add(
        method as "GET" | "POST" | "PUT",
        path,
        (context) => answer(operation, service, context, context.params),
      );
    }
  }
  const app = new Application({ logErrors: false });
  app.use(async (context, next) => {
    try {
      refuseForeign(context.request.headers);
      // Otherwise the router decodes a path twice.
      Object.assign(context, { routerPath: context.request.url.pathname });
      await next();
    } catch (cause) {
      const error = cause instanceof URIError
        ? new ServiceError("bad_request", "The path is not valid percent-encoded UTF-8")
        : asServiceError(cause);
      if (error.status === 500) console.error(error.cause ?? error);
      context.response.status = error.status;
      context.response.body = { detail: error.message, ...error.data };
    }
  });
  app.use(router.routes());
  app.use(
    (
      { request: { method, url }, response, matched }: Context & {
        matched?: { methods: string[] }[];
      },
    ) => {
      const allowed = matched?.flatMap(({ methods }) => methods) ?? [];
      if (allowed.length === 0) {
        throw new ServiceError("not_found", `There is no route ${url.pathname}`);
      }
      response.headers.set("Allow", allowed.join(", "));
      throw new ServiceError(
        "wrong_method",
        `${url.pathname} takes ${allowed.join(" or ")}, not ${method}`,
      );
    },
  );
  const port = freePort(host, wanted);
  const url = `http://${urlHost(host)}:${port}`;
  app.addEventListener("listen", async () => {
    // The event comes before the socket is bound.
    const isBound = () =>
      Deno.connect({ hostname: host, port }).then((one) => (one.close(), true), () => false);
    while (!await isBound()) await delay(1);
    console.error(`RepoGraph listens on ${url}`);
  });
  await app.listen({ hostname: host, port });
}

/** Oak's npm build neither reports a port that is taken nor tells which one 0 has picked. */
function freePort(hostname: string, port: number): number {
  try {
    using listener = Deno.listen({ hostname, port });
    return listener.addr.port;
  } catch (cause) {
    throw new ServiceError(
      "failed",
      `Cannot listen on ${hostname}:${port}: ${messageOf(cause)}. Set REPOGRAPH_PORT`,
      { cause },
    );
  }
}

async function answer(
  operation: Operation,
  service: Service,
  { request, response }: Context,
  parameters: Record<string, string | undefined>,
): Promise<void> {
  const hasBody = request.method === "POST" || request.method === "PUT";
  const body = hasBody ? await readJson(request) : {};
  const call = service.call(tenantOf(request.headers, body));
  const { searchParams } = request.url;
  const isList = (name: string) =>
    Object.hasOwn(operation.input.shape, name) && baseType(operation.input.shape[name]) === "array";
  const query = Object.fromEntries(
    searchParams.entries().map((
      [name, value],
    ) => [name, isList(name) ? searchParams.getAll(name) : value]),
  );
  const whereIs = (name: string) => name in parameters ? "path" : hasBody ? "body" : "query";
  const input = validate(operation, {
    ...fromText(operation, query),
    ...body,
    ...fromText(operation, parameters),
  }, whereIs);
  response.type = "application/json";
  response.body = JSON.stringify(await perform(operation, input, call));
}
