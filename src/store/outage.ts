/** What Redis and Postgres have in common: they may be away, and their addresses may hold passwords. */
import { unescape } from "node:querystring";
import { messageOf } from "../errors.ts";

/** Why a server did not answer, fit to be shown. It keeps no cause, since that may quote a password. */
export function causeOf(error: unknown, url: URL): string {
  const secrets = [url.password, unescape(url.password), url.searchParams.get("password")];
  const [first] = error instanceof AggregateError ? error.errors : [error];
  return secrets.reduce<string>(
    (text, secret) => secret ? text.replaceAll(secret, "***") : text,
    messageOf(first),
  );
}

/** Logs when a server goes away and when it is back, and not every failure between. */
export class Outage {
  cause: string | undefined;

  constructor(readonly server: string, readonly consequence: string) {}

  begin(cause: string): void {
    if (this.cause === undefined) {
      console.error(`repograph: ${this.server} is unavailable (${cause}). ${this.consequence}`);
    }
    this.cause = cause;
  }

  end(): void {
    if (this.cause !== undefined) console.error(`repograph: ${this.server} is back`);
    this.cause = undefined;
  }
}

export class Late extends Error {}

/** Rejects with `Late` if the work takes longer. The work goes on. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T> {
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(() => late.reject(new Late(`no answer within ${ms / 1000} s`)), ms);
  try {
    return await Promise.race([work, late.promise]);
  } finally {
    clearTimeout(timer);
  }
}
