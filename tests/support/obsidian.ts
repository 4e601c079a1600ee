/** A stand-in for Obsidian's Local REST API plugin, as strict about requests as the plugin is. */
import assert from "node:assert/strict";
import { join } from "node:path";

export const KEY = "5e".repeat(32);

/** By default like the plugin's own: self-signed, marked as an authority, and for 127.0.0.1 alone. */
export function certificateIn(directory, name, { isAuthority = true, host = "IP:127.0.0.1" } = {}) {
  const [path, keyPath, config] = ["crt", "key", "cnf"].map((end) =>
    join(directory, `${name}.${end}`)
  );
  Deno.writeTextFileSync(
    config,
    `[req]\ndistinguished_name=name\nx509_extensions=own\n[name]\n[own]
basicConstraints=critical,CA:${isAuthority}
keyUsage=critical,keyCertSign,digitalSignature,nonRepudiation
extendedKeyUsage=serverAuth,clientAuth,codeSigning,emailProtection,timeStamping
nsCertType=client,server,email,objsign,sslCA,emailCA,objCA
subjectAltName=${host}`,
  );
  const { success, stderr } = new Deno.Command("openssl", {
    args: [
      ..."req -x509 -newkey rsa:2048 -nodes -sha256 -days 365 -set_serial 1".split(" "),
      ...["-subj", "/CN=Obsidian Local REST API", "-config", config],
      ...["-keyout", keyPath, "-out", path],
    ],
  }).outputSync();
  assert.ok(success, new TextDecoder().decode(stderr));
  return { path, cert: Deno.readTextFileSync(path), key: Deno.readTextFileSync(keyPath) };
}

/** `notes` is by path. `intercept`, once set, may answer in the plugin's place. */
export function obsidian(notes, certificate) {
  const failure = (status) => Response.json({ errorCode: status * 100, message: "No" }, { status });
  const matching = (keep, rest) =>
    Response.json(
      Object.entries(notes).filter(([, note]) => keep(note))
        .map(([filename]) => ({ filename, ...rest })),
    );
  async function answer(request) {
    const { pathname, searchParams } = new URL(request.url);
    const route = `${request.method} ${pathname}`;
    mock.requests.push(route);
    const intercepted = await mock.intercept?.(route);
    if (intercepted) return intercepted;
    if (request.headers.get("authorization") !== `Bearer ${KEY}`) return failure(401);
    if (route === "POST /search/simple/" && searchParams.has("query")) {
      const words = searchParams.get("query").toLowerCase().split(" ");
      return matching(
        ({ content }) => words.every((word) => content.toLowerCase().includes(word)),
        { score: -1, matches: [{ context: "", match: { start: 0, end: 1 } }] },
      );
    }
    if (route === "POST /search/") {
      const type = request.headers.get("content-type");
      if (type !== "application/vnd.olrapi.jsonlogic+json") return failure(400);
      const [wanted, { var: place }] = (await request.json()).in;
      const valueIn = (note) => place.split(".").reduce((value, key) => value?.[key], note);
      return matching((note) => valueIn(note)?.includes(wanted), { result: true });
    }
    const names = pathname.split("/").slice(2).map(decodeURIComponent);
    const path = names.join("/");
    if (!route.startsWith("GET /vault/") || !notes[path] || names.some((one) => /\//.test(one))) {
      return failure(404);
    }
    return request.headers.get("accept") === "application/vnd.olrapi.note+json"
      ? Response.json({ path, frontmatter: {}, tags: [], stat: {}, ...notes[path] })
      : new Response(notes[path].content);
  }
  const stopping = new AbortController();
  const tls = certificate ? { cert: certificate.cert, key: certificate.key } : {};
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, ...tls, signal: stopping.signal, onListen() {} },
    answer,
  );
  const url = `${certificate ? "https" : "http"}://127.0.0.1:${server.addr.port}`;
  const mock = {
    url,
    requests: [],
    intercept: undefined,
    settings: { url: new URL(url), key: KEY, certificate: certificate?.path },
    env: {
      OBSIDIAN_REST_API_URI: url,
      OBSIDIAN_API_KEY: KEY,
      REPOGRAPH_OBSIDIAN_CERT: certificate?.path ?? "",
    },
    async [Symbol.asyncDispose]() {
      stopping.abort();
      await server.finished;
    },
  };
  return mock;
}
