/** What the server refuses before it looks at a request's meaning. */
import type { Request } from "@oak/oak";
import { Buffer } from "node:buffer";
import { messageOf, ServiceError } from "../errors.ts";

export const MAX_BODY_BYTES = 4 * 1024 * 1024;

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/.test(hostname);
}

/** A web page can reach loopback under a name of its own. */
export function refuseForeignHost(headers: Headers): void {
  const host = headers.get("host") ?? "";
  if (!isLoopback(host.toLowerCase().replace(/:\d+$/, "")) || !URL.canParse(`http://${host}`)) {
    throw new ServiceError(
      "forbidden",
      `The Host header "${host}" does not name this machine's loopback`,
    );
  }
}

/** It can also make a browser ask. */
export function refuseForeignOrigin(headers: Headers): void {
  const origin = headers.get("origin");
  const isCrossSite = /^(cross|same)-site$/.test(headers.get("sec-fetch-site") ?? "");
  if (isCrossSite || origin !== null && !isLoopback(URL.parse(origin)?.hostname ?? "")) {
    throw new ServiceError(
      "forbidden",
      `Requests from the origin ${origin ?? "of another site"} are refused`,
    );
  }
}

export async function readJson(request: Request): Promise<Record<string, unknown>> {
  const tooLarge = () =>
    new ServiceError("too_large", `The body is larger than ${MAX_BODY_BYTES / 1024 / 1024} MiB`);
  if (Number(request.headers.get("content-length")) > MAX_BODY_BYTES) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  const { stream } = request.body;
  try {
    // Oak's npm build crashes on what arrives after a cancel, so the rest is read and dropped.
    for await (const chunk of stream?.values({ preventCancel: true }) ?? []) {
      if ((size += chunk.length) > MAX_BODY_BYTES) break;
      chunks.push(chunk);
    }
  } catch (cause) {
    throw new ServiceError("bad_request", "The body ended early", { cause });
  }
  if (size > MAX_BODY_BYTES) {
    stream!.pipeTo(new WritableStream()).catch(() => {});
    throw tooLarge();
  }
  const body = size === 0 ? {} : parsed(Buffer.concat(chunks));
  if (typeof body !== "object" || body === null || Array.isArray(body)) {
    throw invalidBody("The body must be a JSON object", "dict_type");
  }
  return body as Record<string, unknown>;
}

function parsed(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    throw invalidBody(`The body is not JSON in UTF-8: ${messageOf(error)}`, "json_invalid");
  }
}

export function invalidBody(msg: string, type: string, ...path: string[]): ServiceError {
  return new ServiceError("invalid_input", msg, {
    data: { detail: [{ loc: ["body", ...path], msg, type }] },
  });
}
