/** Oak, without the warning about `send()` that its npm build prints on import. Nothing here sends files. */
const { warn } = console;
console.warn = (...parts) => void (String(parts[0]).startsWith("oak send()") || warn(...parts));
export const { Application, Router } = await import("@oak/oak").finally(() => console.warn = warn);
