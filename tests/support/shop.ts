/** One tiny program in each of the ten languages: a checkout that calls a rebate in another file. */
export const SHOP = [
  {
    language: "python",
    callee: "py.pricing.python_rebate",
    caller: "py.till.settle",
    call: { file: "py/till.py", line: 5 },
    files: {
      "py/pricing.py":
        'def python_rebate(total):\n    """Takes a tenth off."""\n    return total / 10\n',
      "py/till.py":
        "from pricing import python_rebate\n\n\ndef settle(total):\n    return python_rebate(total)\n",
    },
  },
  {
    language: "typescript",
    callee: "ts.pricing.typescriptRebate",
    caller: "ts.till.Settle",
    call: { file: "ts/till.tsx", line: 3 },
    files: {
      "ts/pricing.ts":
        "/** Takes a tenth off. */\nexport function typescriptRebate(total: number) {\n  return total / 10;\n}\n",
      "ts/till.tsx":
        'import { typescriptRebate } from "./pricing";\nexport const Settle = () =>\n  <b>{typescriptRebate(5)}</b>;\n',
    },
  },
  {
    language: "javascript",
    callee: "js.pricing.javascriptRebate",
    caller: "js.till.settle",
    call: { file: "js/till.js", line: 3 },
    files: {
      "js/pricing.js": "// Takes a tenth off.\nexports.javascriptRebate = (total) => total / 10;\n",
      "js/till.js":
        'const pricing = require("./pricing");\nfunction settle(total) {\n  return pricing.javascriptRebate(total);\n}\n',
    },
  },
  {
    language: "go",
    callee: "go.pricing.Prices.GoRebate",
    caller: "go.till.Settle",
    call: { file: "go/till.go", line: 4 },
    files: {
      "go/pricing.go":
        "package shop\n\ntype Prices struct{}\n\n// Takes a tenth off.\nfunc (p Prices) GoRebate(total int) int { return total / 10 }\n",
      "go/till.go": "package shop\n\nfunc Settle(p *Prices) int {\n\treturn p.GoRebate(5)\n}\n",
    },
  },
  {
    language: "rust",
    callee: "rs.src.pricing.Prices.rust_rebate",
    caller: "rs.src.lib.settle",
    call: { file: "rs/src/lib.rs", line: 4 },
    files: {
      "rs/src/pricing.rs":
        "pub struct Prices;\nimpl Prices {\n    /// Takes a tenth off.\n    pub fn rust_rebate(&self, total: u32) -> u32 { total / 10 }\n}\n",
      "rs/src/lib.rs":
        "mod pricing;\n\npub fn settle(p: &pricing::Prices) -> u32 {\n    p.rust_rebate(5)\n}\n",
    },
  },
  {
    language: "java",
    callee: "java.Prices.Prices.javaRebate",
    caller: "java.Till.Till.settle",
    call: { file: "java/Till.java", line: 3 },
    files: {
      "java/Prices.java":
        "class Prices {\n  /** Takes a tenth off. */\n  int javaRebate(int total) { return total / 10; }\n}\n",
      "java/Till.java":
        "class Till {\n  int settle(Prices p) {\n    return p.javaRebate(5);\n  }\n}\n",
    },
  },
  {
    language: "c",
    callee: "c.pricing.c_rebate",
    caller: "c.till.settle",
    call: { file: "c/till.c", line: 3 },
    files: {
      "c/pricing.h": "int c_rebate(int total);\n",
      "c/pricing.c":
        '#include "pricing.h"\n/* Takes a tenth off. */\nint c_rebate(int total) { return total / 10; }\n',
      "c/till.c": '#include "pricing.h"\nint settle(void) {\n  return c_rebate(5);\n}\n',
    },
  },
  {
    language: "cpp",
    callee: "cpp.pricing.Prices.cpp_rebate",
    caller: "cpp.till.pay",
    call: { file: "cpp/till.cpp", line: 3 },
    files: {
      "cpp/pricing.hpp":
        "struct Prices {\n  // Takes a tenth off.\n  int cpp_rebate(int total) { return total / 10; }\n};\n",
      "cpp/till.cpp":
        '#include "pricing.hpp"\nint pay(Prices& p) {\n  return p.cpp_rebate(5);\n}\n',
    },
  },
  {
    language: "csharp",
    callee: "cs.Prices.Prices.CsharpRebate",
    caller: "cs.Till.Till.Settle",
    call: { file: "cs/Till.cs", line: 3 },
    files: {
      "cs/Prices.cs":
        "class Prices {\n  /// <summary>Takes a tenth off.</summary>\n  public int CsharpRebate(int total) => total / 10;\n}\n",
      "cs/Till.cs":
        "class Till {\n  int Settle(Prices p) {\n    return p.CsharpRebate(5);\n  }\n}\n",
    },
  },
  {
    language: "ruby",
    callee: "rb.pricing.Prices.ruby_rebate",
    caller: "rb.till.settle",
    call: { file: "rb/till.rb", line: 3 },
    files: {
      "rb/pricing.rb":
        "class Prices\n  # Takes a tenth off.\n  def ruby_rebate(total) = total / 10\nend\n",
      "rb/till.rb": 'require_relative "pricing"\ndef settle\n  Prices.new.ruby_rebate(5)\nend\n',
    },
  },
];

export const SHOP_FILES = Object.assign({}, ...SHOP.map(({ files }) => files));
