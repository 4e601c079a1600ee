/** Keeps the passwords of configured servers out of what a library's error says. */

/** Hides the user and password of each URL in a text, and a password in its query string. */
export function withoutCredentials(text: string): string {
  return text.replace(/:\/\/[^\s/]*@/g, "://***@").replace(
    /\b(\w{0,8}password=)[^\s&]+/gi,
    "$1***",
  );
}
