import assert from "node:assert/strict";
import { placesIn } from "../src/retrieval/places.ts";

/** A text, and its places as `path:line names`; frames start with their depth. */
const CASES: Record<string, [string, ...string[]]> = {
  "Python": [
    `Traceback (most recent call last):
  File "/home/josé/my shop/api.py", line 12, in <module>
    pay()
  File "C:\\venv\\shop\\cart.py", line 40, in total`,
    "1 /home/josé/my shop/api.py:12",
    "0 C:/venv/shop/cart.py:40 total",
  ],
  "pytest and IPython": [
    `shop/api.py:12: in pay
File ~/env/shop/cart.py:40, in Cart.total(self)
~/env/shop/tax.py in rate(country)`,
    "2 shop/api.py:12 pay",
    "1 ~/env/shop/cart.py:40 Cart.total",
    "0 ~/env/shop/tax.py rate",
  ],
  "JavaScript": [
    `    at Cart.total [as sum] (/app/src/cart.js:40:7)
    at async pay (file:///app/src/api.js?v=2:12:3)
    at /app/src/main.js:3:1
total@http://localhost:3000/src/cart.js:41:2`,
    "0 /app/src/cart.js:40 Cart.total",
    "1 file:///app/src/api.js:12 pay",
    "2 /app/src/main.js:3",
    "3 http://localhost:3000/src/cart.js:41 total",
  ],
  "TypeScript": [
    `    at new Cart (C:\\my shop\\src\\cart.ts:40:7)
src/api.tsx(12,3): error TS2554: Expected 1 arguments`,
    "0 C:/my shop/src/cart.ts:40 Cart",
    "src/api.tsx:12",
  ],
  "Java": [
    `\tat com.shop.Cart$Line.lambda$total$0(Cart.java:40)
\tat app//com.shop.Api.<init>(Api.java:12) ~[shop:1]`,
    "0 com/shop/Cart.java:40 com.shop.Cart.Line.total",
    "1 com/shop/Api.java:12 com.shop.Api",
  ],
  "C#": [
    `   at Shop.Cart.Total[T](Int32 discount) in C:\\my shop\\Cart.cs:line 40
   at Shop.Api.<PayAsync>d__3.MoveNext()`,
    "0 C:/my shop/Cart.cs:40 Shop.Cart.Total",
    "1 Shop.Api.PayAsync",
  ],
  "Go": [
    `goroutine 1 [running]:
shop/cart.(*Cart).Total.func1(0xc000010000, {0x1, 0x2})
\t/go/pkg/mod/shop@v1.2.0/cart/cart.go:40 +0x1d`,
    "0 /go/pkg/mod/shop@v1.2.0/cart/cart.go:40 shop.cart.Cart.Total",
  ],
  "Rust": [
    `thread 'main' panicked at src/cart.rs:40:9:
   7: shop::cart::Cart::total::{{closure}}::h0123456789abcdef
             at ./src/cart.rs:41:9`,
    "src/cart.rs:40",
    "0 ./src/cart.rs:41 shop.cart.Cart.total",
  ],
  "Ruby": [
    `/gems/shop-1.0/lib/cart.rb:40:in 'Shop::Cart#empty?': boom (RuntimeError)
\tfrom lib/api.rb:12:in \`block (2 levels) in pay'`,
    "0 /gems/shop-1.0/lib/cart.rb:40 Shop.Cart.empty?",
    "1 lib/api.rb:12 pay",
  ],
  "C": [
    `#0  0x0000555555555131 in cart_total (cart=0x0) at src/cart.c:40
    #1 0x4f5a2b in pay /build/src/api.c:12:3
==71==    by 0x109161: main (main.c:3)`,
    "0 src/cart.c:40 cart_total",
    "1 /build/src/api.c:12 pay",
    "2 main.c:3 main",
  ],
  "C++": [
    `#0  shop::Cart::total (this=0x0) at cart.cc:40
  frame #1: 0x0000000100003f50 shop\`shop::pay(int) at api.cpp:12:3
include/shop/tax.h:7:10: error: no matching function`,
    "0 cart.cc:40 shop.Cart.total",
    "1 api.cpp:12 shop.pay",
    "include/shop/tax.h:7",
  ],
  "a diff": ["--- a/src/cart.py\n@@ -37,7 +37,8 @@ def total():", "src/cart.py:40"],
  "a link and a path": [
    "See example.org/blob/main/src/cart.py#L40-L44 and `api.py` line 3, or tax.py line 7.",
    "example.org/blob/main/src/cart.py:40",
    "api.py:3",
    "tax.py:7",
  ],
};

for (const [name, [text, ...expected]] of Object.entries(CASES)) {
  Deno.test(`places are read from ${name}`, () => {
    const read = (text: string) =>
      placesIn(text).map(({ depth, path, line, names }) =>
        [depth, line ? `${path}:${line}` : path, names.join(".")]
          .filter((part) => part !== undefined && part !== "").join(" ")
      );
    assert.deepEqual(read(text), expected);
    assert.deepEqual(read(text.replaceAll("\n", "\r\n")), expected);
  });
}
