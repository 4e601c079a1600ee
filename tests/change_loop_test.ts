import assert from "node:assert/strict";
import { folder, mcpClient } from "./support/project.ts";
import { testWith, treeOf } from "./support/tools.ts";

const PROJECTS = {
  Python: {
    programs: ["python3", "pytest", "ruff", "mypy", "bandit"],
    files: {
      "pyproject.toml": '[tool.ruff]\nlint.select = ["F"]\n',
      "shop/__init__.py": "",
      "shop/cart.py":
        "\uFEFFfrom shop.money import share\r\n\r\n\r\ndef total(price: int, discount: int) -> int:\r\n    return price - share(0, 100)",
      "shop/money.py": "def share(amount: int, parts: int) -> int:\n    return amount // parts\n",
      "tests/test_checkout.py":
        "from shop.cart import total\n\n\ndef test_discount():\n    assert total(200, 10) == 180\n",
    },
    diff: (call) =>
      `--- a/shop/cart.py\n+++ b/shop/cart.py\n@@ -5 +5 @@\n-    return price - share(0, 100)\n+    return price - ${call}\n`,
    failure: /^tests\/test_checkout\.py:5: ZeroDivisionError.*\n {2}at shop\/money\.py:2/,
    failingLine: "return amount // parts",
    passing: ["dependency", "lint", "type_check", "test", "static_analysis"],
  },
  TypeScript: {
    programs: ["npm", "node", "tsc", "deno"],
    files: {
      "package.json": JSON.stringify({
        scripts: {
          typecheck: "tsc",
          lint: "deno lint src",
          test: "deno test --no-check --no-lock",
        },
      }),
      "tsconfig.json": JSON.stringify({
        compilerOptions: { noEmit: true, strict: true, lib: ["es5"], types: [] },
        include: ["src"],
      }),
      "src/cart.ts":
        "\uFEFFfunction share(amount: number, parts: number): number {\r\n  if (parts === 0) throw new RangeError('no parts');\r\n  return amount / parts;\r\n}\r\n\r\nexport function total(price: number, discount: number): number {\r\n  return price - share(0, 100);\r\n}",
      "test/checkout.test.ts":
        "import { total } from '../src/cart.ts';\n\nDeno.test('discount', () => {\n  if (total(200, 10) !== 180) throw new Error('wrong');\n});\n",
    },
    diff: (call) =>
      `--- a/src/cart.ts\n+++ b/src/cart.ts\n@@ -7 +7 @@\n-  return price - share(0, 100);\n+  return price - ${call};\n`,
    failure: /^test\/checkout\.test\.ts:4: RangeError: no parts\n {2}at src\/cart\.ts:2/,
    failingLine: "if (parts === 0) throw",
    passing: ["lint", "type_check", "test"],
  },
};

for (
  const [language, { programs, files, diff, failure, failingLine, passing }] of Object.entries(
    PROJECTS,
  )
) {
  testWith(
    programs,
    `${language}: a task goes from a bad patch over a retry to a handoff`,
    async () => {
      using project = folder(files);
      project.git("add", ".");
      project.git("commit", "-qm", "one");
      const options = {
        cwd: project.root,
        env: { REPOGRAPH_ENABLE_WRITE_TOOLS: "1", REPOGRAPH_MCP_TOOLS: "all" },
      };
      await using mcp = await mcpClient(options);
      async function call(name, input, client = mcp) {
        const { isError, content, structuredContent } = await client.call(name, input);
        assert.ok(!isError, content[0].text);
        return structuredContent;
      }
      const request = {
        repo_path: project.root,
        query: "Fix the cart total, which ignores the discount",
      };
      const { task_id } = await call("prepare_task_context", request);
      const before = treeOf(project.root);

      const notes = [{ path: "docs/notes/discount.md", content: "Discounts apply.\n" }];
      const bad = await call("patch", {
        task_id,
        diff: diff("share(price * discount, 0)"),
        files: notes,
      });
      assert.match(bad.impact.tests.items[0].file, /checkout/);
      const failed = await call("patch", { action: "apply", patch_id: bad.patch_id, check: true });
      assert.deepEqual([failed.status, failed.verification.overall_status], ["restored", "fail"]);
      assert.deepEqual(treeOf(project.root), before);

      const task = await call("get_task_memory", { task_id });
      assert.deepEqual(task.signals, {
        consumer_accepted: null,
        patch_applied: false,
        verification_passed: false,
      });
      assert.deepEqual(task.test_failures.map(({ test_symbol }) => test_symbol), [
        "verifier::test",
      ]);
      assert.match(task.test_failures[0].failure_message, failure);
      assert.match(
        task.patches[0].diff_summary,
        /\n\+ +return price - share\(price \* discount, 0\)/,
      );
      assert.ok(task.patches[0].symbols_touched.some((id) => id.endsWith("cart.total")));
      const pack = await call("build_retry_pack", {
        ...request,
        task_id,
        failure_reason: task.patches[0].failure_reason,
      });
      assert.ok(
        pack.context_blocks.some(({ role, content }) =>
          role === "context" && content.includes(failingLine)
        ),
      );

      const good = await call("patch", {
        action: "apply",
        check: true,
        task_id,
        diff: diff("share(price * discount, 100)"),
      });
      assert.equal(good.status, "applied");
      assert.deepEqual(
        good.verification.steps.filter(({ status }) => status === "pass").map(({ name }) => name),
        passing,
      );
      const { path } = good.files[0];
      assert.deepEqual(treeOf(project.root), {
        ...before,
        [path]: before[path].replace("share(0,", "share(price * discount,"),
      });
      const done = await call("update_task_memory", {
        task_id,
        patch: { consumer_accepted: true },
      });
      assert.deepEqual([
        done.status,
        done.patches.map(({ verification_result }) => verification_result),
      ], ["completed", ["fail", "pass"]]);

      const { handoff_id } = await call("handoff", {
        task_id,
        from_agent: "coder",
        to_agent: "reviewer",
      });
      await using second = await mcpClient(options);
      const resumed = await call("resume", { handoff_id }, second);
      assert.deepEqual(
        resumed.memory.attempts.map(({ verification_result }) => verification_result),
        ["fail", "pass"],
      );
      assert.deepEqual([resumed.memory.status, resumed.commit.changed_files], ["completed", [
        path,
      ]]);
      assert.ok(resumed.graphify_context.relevant_files.includes(path));
      assert.match(resumed.tests.files[0].file, /checkout/);
      assert.ok(
        resumed.pack.context_blocks.some(({ role, content }) =>
          role === "context" && content.includes("share(price * discount, 100)")
        ),
      );
    },
  );
}
