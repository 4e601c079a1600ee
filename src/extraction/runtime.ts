/** Starts Tree-sitter's WASM runtime, on a memory that trees can be read from. */
import { Parser } from "web-tree-sitter";
import { runtimeUrl } from "../../grammars/mod.ts";

/** What the runtime asks for when it is given no memory: 32 MiB, growing to 2 GiB. */
const MEMORY_PAGES = { initial: 512, maximum: 32768 };
/** The runtime's input buffer, in UTF-16 code units and without its terminator. */
const BUFFER_CHARS = 5119;

type Instantiated = (instance: WebAssembly.Instance, module: WebAssembly.Module) => void;

export async function startRuntime(): Promise<WebAssembly.Memory> {
  const wasmMemory = new WebAssembly.Memory(MEMORY_PAGES);
  let units: Uint16Array = new Uint16Array();

  /** Stands in for the runtime's own, which takes two calls for each character. Only strings are parsed. */
  function fillBuffer(buffer: number, index: number, _row: number, _column: number, size: number) {
    const text = runtime.currentParseCallback(0);
    let length = Math.max(0, Math.min(text.length - index, BUFFER_CHARS));
    // The lexer would take half of a surrogate pair for a character.
    if (length === BUFFER_CHARS && text.codePointAt(index + length - 1)! > 0xffff) length--;
    // A view is emptied when the memory grows.
    if (units.length === 0) units = new Uint16Array(wasmMemory.buffer);
    const [view, first] = [units, buffer >>> 1];
    for (let i = 0; i < length; i++) view[first + i] = text.charCodeAt(index + i);
    view[size >>> 1] = length;
    view[(size >>> 1) + 1] = 0;
  }

  // Emscripten keeps its state in the options that it is given.
  const runtime = {
    wasmMemory,
    currentParseCallback: (_index: number) => "",
    instantiateWasm(imports: WebAssembly.Imports, done: Instantiated) {
      imports.env.tree_sitter_parse_callback = fillBuffer;
      const module = new WebAssembly.Module(Deno.readFileSync(runtimeUrl()));
      done(new WebAssembly.Instance(module, imports), module);
    },
  };
  await Parser.init(runtime);
  return wasmMemory;
}
