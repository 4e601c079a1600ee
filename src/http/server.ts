/** REST over Oak: a route for each operation that has one. */
import type { Context } from "@oak/oak";
import { setTimeout as delay } from "node:timers/promises";
import { withoutCredentials } from "../credentials.ts";
import { asServiceError, messageOf, ServiceError } from "../errors.ts";
import { OPERATIONS } from "../operations/mod.ts";
import type { Service } from "../operations/service.ts";
import { listenAddress, urlHost } from "../settings.ts";
import { answer } from "./answer.ts";
import { failureLog } from "./failure_log.ts";
import { isLoopback, refuseForeignHost, refuseForeignOrigin } from "./guards.ts";
import { Application, Router } from "./oak.ts";
import { routesOf } from "./routes.ts";

/** Serves until the process ends. A write is durable before its reply, so any exit is safe. */
export async function serve(service: Service): Promise<void> {
  const { host, port: wanted } = listenAddress();
  if (!isLoopback(host)) {
    throw new ServiceError(
      "bad_request",
      `REPOGRAPH_HOST is ${host}, but the server has no authentication and binds loopback only`,
    );
  }
  const app = new Application({ logErrors: false });
  const log = failureLog(console.error);
  app.use(async (context, next) => {
    const { request, response } = context;
    try {
      refuseForeignHost(request.headers);
      if (!URL.canParse(`http://${request.headers.get("host")}${request.originalRequest.url}`)) {
        throw new ServiceError("bad_request", "The request's target is not a path");
      }
      const { pathname } = request.url;
      // The page holds nothing of a tenant's, so a link from anywhere may open it.
      if (pathname !== "/docs") refuseForeignOrigin(request.headers);
      // Otherwise the router decodes a path twice.
      Object.assign(context, { routerPath: pathname });
      await next();
    } catch (cause) {
      const error = asServiceError(cause);
      const isOurs = error.status >= 500;
      if (isOurs) log(error);
      response.status = error.status;
      response.type = "application/json";
      const detail = isOurs ? withoutCredentials(error.message) : error.message;
      response.body = { detail, ...error.data };
    }
  });
  app.use(routerFor(service).routes());
  app.use(refuseUnrouted);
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

function routerFor(service: Service) {
  const router = new Router();
  for (const operation of OPERATIONS) {
    for (const route of routesOf(operation)) {
      router.add(route.method, route.pattern, async ({ request, response, captures }) => {
        const reply = await answer(service, operation, route, request, captures);
        response.type = "application/json";
        response.body = JSON.stringify(reply);
      });
    }
  }
  // Each is built when it is first asked for.
  const served = () => import("../reference/served.ts");
  router.get("/openapi.json", async ({ response }) => {
    response.type = "application/json";
    response.body = (await served()).OPENAPI;
  });
  router.get("/docs", async ({ response }) => {
    const { html, policy } = (await served()).PAGE;
    response.type = "text/html";
    response.headers.set("Content-Security-Policy", policy);
    response.body = html;
  });
  return router;
}

function refuseUnrouted(
  { request: { method, url }, response, matched }: Context & { matched?: { methods: string[] }[] },
): never {
  const allowed = [...new Set(matched?.flatMap(({ methods }) => methods))];
  if (allowed.length === 0) {
    throw new ServiceError("not_found", `There is no route ${url.pathname}. /docs lists them`);
  }
  response.headers.set("Allow", allowed.join(", "));
  throw new ServiceError(
    "wrong_method",
    `${url.pathname} takes ${allowed.join(" or ")}, not ${method}`,
  );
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
