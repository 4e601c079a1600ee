/** Which files count as tests, and the commands that run them. */
import assert from "node:assert/strict";
import { folder, inProcess } from "./support/project.ts";

const JS = "test('a', () => {});\n";
const script = (test) => JSON.stringify({ scripts: { test } });
const JAVA = "package a.b;\nclass CartTest { @Test void adds() {} }\n";

/** By folder: its files, then the commands for all of them, as run in that folder. */
const PROJECTS = {
  pytest: [{
    "pyproject.toml": "",
    "uv.lock": "",
    "-x_test.py": "",
    "tests/test_it's $a.py": "",
    "tests/helpers.py": "",
  }, "uv run pytest ./-x_test.py 'tests/test_it'\\''s $a.py'"],
  django: [{ "manage.py": "", "shop/tests.py": "" }, "python manage.py test -- shop.tests"],
  go: [{
    "go.mod": "module a\n",
    "b/b_test.go":
      "package b\nfunc TestMain() {}\nfunc TestA() {}\nfunc ExampleB() {}\nfunc help() {}\n",
  }, "go test ./b -run '^(TestA|ExampleB)$'"],
  cargo: [
    {
      "Cargo.toml": '[package]\nname = "a"\n',
      "src/lib.rs": "mod cart;\n",
      "src/cart.rs": "#[test]\nfn adds() {}\n",
      "tests/whole.rs": "#[test]\nfn runs() {}\n",
      "tests/common/mod.rs": "",
    },
    "cargo test --lib -- cart::",
    "cargo test --test=whole",
  ],
  crate: [{
    "Cargo.toml": '[package]\nname = "b"\n',
    "src/lib.rs": "mod cart;\n#[test]\nfn runs() {}\n",
    "src/cart.rs": "#[test]\nfn adds() {}\n",
  }, "cargo test --lib"],
  karma: [
    {
      "package.json": script("mocha test/unit && karma start"),
      "karma.conf.cjs": "module.exports = (c) => c.set({ files: ['test/specs/**/*.spec.js'] });\n",
      "test/specs/a.spec.js": JS,
      "test/unit/b.test.js": JS,
    },
    "npx karma start karma.conf.cjs --single-run",
    "npx mocha test/unit/b.test.js",
  ],
  vitest: [
    { "package.json": script("vitest"), "pnpm-lock.yaml": "", "a.test.ts": JS },
    "pnpm exec vitest run a.test.ts",
  ],
  jest: [
    { "package.json": '{"devDependencies": {"jest": "29"}}', "__tests__/[id].js": JS },
    "npx jest --runTestsByPath '__tests__/[id].js'",
  ],
  mocha: [{
    "package.json": script("nyc mocha"),
    "test/a.js": JS,
    "test/helper.js": "exports.a = 1;\n",
  }, "npx mocha test/a.js"],
  node: [
    { "package.json": "{}", "a.test.js": `const { test } = require("node:test");\n${JS}` },
    "node --test a.test.js",
  ],
  deno: [{
    "deno.json": '{"tasks": {"test": "deno test -A tests/"}}',
    "a_test.ts": "Deno.test('a', () => {});\n",
  }, "deno test -A a_test.ts"],
  maven: [
    { "pom.xml": "", "core/pom.xml": "", "core/src/test/java/CartTest.java": JAVA },
    "mvn test -pl core -am -Dsurefire.failIfNoSpecifiedTests=false -Dtest=a.b.CartTest",
  ],
  gradle: [{
    "settings.gradle": "",
    gradlew: "",
    "core/build.gradle": "",
    "core/src/test/java/CartTest.java": JAVA,
  }, "./gradlew :core:test --tests=a.b.CartTest"],
  rspec: [
    { Gemfile: "", "spec/a_spec.rb": "", "spec/spec_helper.rb": "" },
    "bundle exec rspec spec/a_spec.rb",
  ],
  minitest: [
    { Gemfile: "", "test/a_test.rb": "", "test/test_helper.rb": "" },
    "bundle exec ruby -Ilib -Itest test/a_test.rb",
  ],
};

Deno.test("each project's manifests give its command", async (t) => {
  const files = Object.entries(PROJECTS).flatMap(([name, [own]]) =>
    Object.entries(own).map(([path, text]) => [`${name}/${path}`, text])
  );
  using project = folder({
    ...Object.fromEntries(files),
    "dotnet/A.Tests/A.Tests.csproj": "<Project/>",
    "dotnet/A.Tests/CartTests.cs": "namespace A;\nclass CartTests { [Fact] void Adds() {} }\n",
  });
  await using api = inProcess(project.root);
  const commandsIn = async (name) =>
    (await api.ask("affected", { files: [name] })).commands
      .filter(({ files }) => files[0].startsWith(`${name}/`)).map(({ command }) => command).sort();
  for (const [name, [, ...expected]] of Object.entries(PROJECTS)) {
    await t.step(
      name,
      async () =>
        assert.deepEqual(
          await commandsIn(name),
          expected.map((line) => `(cd ./${name} && ${line})`),
        ),
    );
  }
  assert.deepEqual(await commandsIn("dotnet"), [
    "dotnet test dotnet/A.Tests/A.Tests.csproj --filter 'FullyQualifiedName~CartTests'",
  ]);
});

Deno.test("a shell runs the command on files with awkward names, and on no other", {
  ignore: Deno.build.os === "windows",
}, async () => {
  const test = (name) => `Deno.test("${name}", () => {});\n`;
  using project = folder({
    "-a b/deno.json": "{}",
    "-a b/--it's $(x)_test.ts": test("wanted"),
    "-a b/other_test.ts": test("other"),
  });
  await using api = inProcess(project.root);
  const input = { files: ["-a b/--it's $(x)_test.ts"] };
  assert.equal(await api.text("affected", input), "./-a b/--it's $(x)_test.ts");
  const [{ command }] = (await api.ask("affected", input)).commands;
  const { stdout } = await new Deno.Command("sh", {
    args: ["-c", command],
    cwd: project.root,
    env: { NO_COLOR: "1" },
  }).output();
  assert.match(new TextDecoder().decode(stdout), /wanted \.\.\. ok[^]*ok \| 1 passed/);
});
