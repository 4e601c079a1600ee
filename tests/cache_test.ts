/** One contract for the cache, in Deno KV and in Redis. */
import assert from "node:assert/strict";
import { Cache } from "../src/store/cache/cache.ts";
import { KvCache } from "../src/store/cache/kv_cache.ts";
import { RedisCache } from "../src/store/cache/redis_cache.ts";
import { Store } from "../src/store/store.ts";
import { startRedis, testWithBackends } from "./support/backends.ts";
import { until } from "./support/tools.ts";
import { folder } from "./support/project.ts";

async function contract(backend) {
  const [cache, otherRepo, otherTenant] = [["a", "/r"], ["a", "/s"], ["a.b", "/r"]].map((place) =>
    new Cache(backend, ...place)
  );
  const [large, longName] = [{ text: "é\0\ud800".repeat(300_000) }, "n".repeat(5000)];
  assert.equal((await backend.status()).available, true);
  await cache.set("x", "first", 60);
  await Promise.all([
    cache.set("x", "second", 30),
    cache.set(longName, large, 60),
    cache.set("never", 1, 0),
    cache.set("brief", 1, 0.05),
  ]);
  await Promise.all([
    otherRepo.set("x", "repo", 60),
    otherTenant.set("x", "tenant", 60),
    cache.set("gone", 1, 60),
  ]);
  await cache.delete("gone");
  assert.deepEqual(
    await Promise.all(["x", longName, "never", "gone"].map((name) => cache.get(name))),
    ["second", large, undefined, undefined],
  );
  await until(async () => await cache.get("brief") === undefined, "a value has expired");
  assert.equal(await cache.clear(), 2);
  assert.deepEqual(await Promise.all([cache, otherRepo, otherTenant].map((one) => one.get("x"))), [
    undefined,
    "repo",
    "tenant",
  ]);
}

Deno.test("the cache in KV", async () => {
  using place = folder({}, { git: false });
  const store = await Store.open(place.root);
  await contract(new KvCache(() => Promise.resolve(store)));
  store.close();
});

testWithBackends("the cache in Redis", async () => {
  await using redis = await startRedis();
  const backend = new RedisCache(new URL(redis.url));
  await contract(backend);

  const cache = new Cache(backend, "a", "/s");
  redis.signal("SIGSTOP");
  assert.deepEqual([await cache.get("x"), await cache.clear()], [undefined, 0]);
  redis.signal("SIGCONT");
  await until(async () => (await backend.status()).available);
  assert.equal(await cache.get("x"), undefined, "what was invalidated while it hung is gone");
  backend.close();
});
