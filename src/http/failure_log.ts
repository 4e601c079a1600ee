/** The log of 5xx replies. An outage fails every request, and must not fill a disk with that. */
import { withoutCredentials } from "../credentials.ts";
import type { ServiceError } from "../errors.ts";

const WINDOW_MS = 60_000;
const MAX_PER_WINDOW = 10;

/** In a minute it writes a message once, and at most ten. The next entry counts those left out. */
export function failureLog(
  write: (entry: string) => void,
  now: () => number = () => performance.now(),
): (error: ServiceError) => void {
  const written = new Set<string>();
  let [windowStart, leftOut] = [-Infinity, 0];
  return (error) => {
    if (now() - windowStart >= WINDOW_MS) {
      written.clear();
      windowStart = now();
    }
    if (written.has(error.message) || written.size === MAX_PER_WINDOW) return void leftOut++;
    written.add(error.message);
    // Only the stack: a client library's error may hold its options or its command, password and all.
    const { cause, status, message } = error;
    const lines = [
      leftOut && `repograph: failures not logged since the last entry: ${leftOut}`,
      `repograph: ${status} ${message}`,
      status === 500 && cause instanceof Error && cause.stack,
    ];
    leftOut = 0;
    write(withoutCredentials(lines.filter(Boolean).join("\n")));
  };
}
