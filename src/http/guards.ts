/** What the server refuses before it looks at a request's meaning. */
import type { Request } from "@oak/oak";
import { messageOf, ServiceError } from "../errors.ts";

export const MAX_BODY_BYTES = 4 * 1024 * 1024;

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/.test(hostname);
}

/** A web page can reach loopback too, under its own name or by making a browser ask. */
export function refuseForeign(headers: Headers): void {
  const host = headers.get("host") ?? "";
  const origin = headers.get("origin");
  if (!isLoopback(host.toLowerCase().replace(/:\d+$/, ""))) {
    throw new ServiceError(
      "forbidden",
      `The Host header "${host}" does not name this machine's loopback`,
    );
  }
  const isCrossSite = /^(cross|same)-site$/.test(headers.get("sec-fetch-site") ?? "");
  if (isCrossSite || origin !== null && !isLoopback(URL.parse(origin)?.hostname ?? "")) {
    throw new ServiceError(
      "forbidden",
      `Requests from the origin ${origin ?? "of another site"} are refused`,
    );
  }
}

export function tenantOf(
  headers: Headers,
  { tenant_id: inBody = "default" }: Record<string, unknown>,
): string {
  const inHeader = headers.get("x-tenant-id");
  if (typeof inBody !== "string") {
    throw invalidBody("tenant_id must be a string", "string_type", "tenant_id");
  }
  if (inHeader !== null && inBody !== "default" && inBody !== inHeader) {
    throw new ServiceError(
      "bad_request",
      "X-Tenant-ID and the body's tenant_id name different tenants",
    );
  }
  return inHeader ?? inBody;
}

export async function readJson(request: Request): Promise<Record<string, unknown>> {
  const tooLarge = () =>
    new ServiceError("too_large", `The body is larger than ${MAX_BODY_BYTES / 1024 / 1024} MiB`);
  if (Number(request.headers.get("content-length")) > MAX_BODY_BYTES) throw tooLarge();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  const { stream } = request.body;
  try {
    // Oak's npm build crashes on what arrives after a cancel, so the rest is read and dropped.
    for await (const chunk of stream?.values({ preventCancel: true }) ?? []) {
      if ((size += chunk.length) > MAX_BODY_BYTES) break;
      chunks.push(chunk as Uint8Array<ArrayBuffer>);
    }
  } catch (cause) {
    throw new ServiceError("bad_request", "The body ended early", { cause });
  }
  if (size > MAX_BODY_BYTES) {
    stream!.pipeTo(new WritableStream()).catch(() => {});
    throw tooLarge();
  }
  const body = size === 0 ? {} : await new Response(new Blob(chunks)).json().catch((error) => {
    throw invalidBody(`The body is not JSON: ${messageOf(error)}`, "json_invalid");
  });
  if (typeof body !== "object" || body === null || Array.isArray(body)) {
    throw invalidBody("The body must be a JSON object", "dict_type");
  }
  return body;
}

function invalidBody(msg: string, type: string, ...path: string[]): ServiceError {
  return new ServiceError("invalid_input", msg, {
    data: { detail: [{ loc: ["body", ...path], msg, type }] },
  });
}
