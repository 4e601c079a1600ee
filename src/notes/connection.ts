/**
 * Requests to Obsidian's Local REST API plugin.
 *
 * They go through `node:https`, not `fetch`. The plugin serves a self-signed certificate that is
 * marked as an authority, which `fetch` refuses even when it is told to trust it.
 */
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { messageOf } from "../errors.ts";
import { textOf } from "../indexing/sources.ts";
import type { Settings } from "../settings.ts";

const CONNECT_SECONDS = 2;
const ANSWER_SECONDS = 5;

export type Obsidian = NonNullable<Settings["obsidian"]>;

export interface Request {
  method: "GET" | "POST";
  /** Encoded, with its query string. */
  path: string;
  headers?: Record<string, string>;
  body?: string;
  maxBytes: number;
}

/** Its message names the cause and the fix, and quotes neither the key nor the server. */
export class NotesError extends Error {
  constructor(readonly status: "timeout" | "unauthorized" | "error", message: string) {
    super(message);
  }
}

/** The server works, and this one request got no usable answer. */
export class Unanswered extends NotesError {
  constructor(message: string, readonly isAboutItem: boolean) {
    super("error", message);
  }
}

/** Sends a request, and gives the text of its reply. */
export type Send = (request: Request) => Promise<string>;

/** The certificate is read now, so that a renewed one needs no restart. */
export function senderFor(obsidian: Obsidian, signal: AbortSignal): Send {
  const { url, key, certificate } = obsidian;
  const isSecure = url.protocol === "https:";
  const ca = isSecure && certificate ? readCertificate(certificate) : undefined;
  return async ({ method, path, headers, body, maxBytes }) => {
    const deadline = new Deadline();
    deadline.set(CONNECT_SECONDS, `${url.origin} took no connection`);
    try {
      const request = (isSecure ? https : http).request(url.origin, {
        method,
        path: url.pathname.replace(/\/+$/, "") + path,
        headers: { ...headers, Authorization: `Bearer ${key}` },
        agent: false,
        ca,
        // Said outright, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn it off.
        rejectUnauthorized: true,
        signal: AbortSignal.any([signal, deadline.signal]),
      });
      request.on("socket", (socket) =>
        socket.once(
          isSecure ? "secureConnect" : "connect",
          () => deadline.set(ANSWER_SECONDS, `${url.origin} gave no whole answer`),
        ));
      // A failure after the headers also ends the reply, which is where it is reported.
      request.on("error", () => {}).end(body);
      const [reply] = await once(request, "response");
      return await textFrom(reply, maxBytes, url.origin).finally(() => request.destroy());
    } catch (cause) {
      if (cause instanceof NotesError) throw cause;
      throw deadline.signal.reason ?? new NotesError("error", explain(cause, obsidian));
    } finally {
      deadline.clear();
    }
  };
}

class Deadline extends AbortController {
  #timer: ReturnType<typeof setTimeout> | undefined;

  set(seconds: number, what: string): void {
    this.clear();
    const message = `${what} within ${seconds} s. Check that Obsidian is running and not busy`;
    this.#timer = setTimeout(() => this.abort(new NotesError("timeout", message)), seconds * 1000);
  }

  clear(): void {
    clearTimeout(this.#timer);
  }
}

async function textFrom(
  reply: http.IncomingMessage,
  maxBytes: number,
  origin: string,
): Promise<string> {
  const status = reply.statusCode!;
  if (status === 401 || status === 403) {
    throw new NotesError(
      "unauthorized",
      `${origin} refused the key. Set OBSIDIAN_API_KEY to the one in the plugin's settings`,
    );
  }
  if (status !== 200) {
    const redirect = status >= 300 && status < 400 ? ", a redirect, which is not followed" : "";
    const fix = status >= 500
      ? "Obsidian's developer console may say why"
      : "Check that OBSIDIAN_REST_API_URI is the plugin's own address";
    throw new Unanswered(`${origin} answered ${status}${redirect}. ${fix}`, status === 404);
  }
  const chunks = [];
  let size = 0;
  for await (const chunk of reply) {
    if ((size += chunk.length) > maxBytes) {
      const message = `${origin} sent more than ${maxBytes / 2 ** 20} MiB. Use a narrower query`;
      throw new Unanswered(message, true);
    }
    chunks.push(chunk);
  }
  return new Blob(chunks).text();
}

function readCertificate(path: string): string {
  const text = textOf(path);
  try {
    new X509Certificate(text);
    return text;
  } catch {
    throw new NotesError(
      "error",
      `REPOGRAPH_OBSIDIAN_CERT names ${path}, which is no readable PEM certificate. Download it from the plugin's settings`,
    );
  }
}

function explain(cause: unknown, { url, certificate }: Obsidian): string {
  const code = String((cause as { code?: string }).code);
  const fixes: [RegExp, string][] = [
    [/INVALID_CHAR/, "Remove the line breaks and unusual characters from OBSIDIAN_API_KEY"],
    [/EXPIRED/, "Generate a new certificate in the plugin's settings, and save it again"],
    [
      /ALTNAME/,
      "Put a name of the certificate, such as 127.0.0.1, in OBSIDIAN_REST_API_URI, or add this one in the plugin's settings",
    ],
    [
      /CERT|SIGNATURE/,
      certificate
        ? "REPOGRAPH_OBSIDIAN_CERT is not the certificate that it serves. Download that again from the plugin's settings"
        : "Download the certificate from the plugin's settings, and set REPOGRAPH_OBSIDIAN_CERT to the file",
    ],
  ];
  const fix = fixes.find(([pattern]) => pattern.test(code))?.[1] ??
    "Check that Obsidian runs with the Local REST API plugin, and the scheme and port in OBSIDIAN_REST_API_URI";
  return `Cannot ask ${url.origin}: ${messageOf(cause).trim().replace(/\.$/, "")}. ${fix}`;
}
