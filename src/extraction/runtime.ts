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

  /** Stands in for the runtime's own, which takes two calls for each character. */
  function fillBuffer(buffer: number, index: number, _row: number, _column: number, size: number) {
    const text = runtime.currentParseCallback(index);
    const length = Math.min(text.length, BUFFER_CHARS);
    const units = new Uint16Array(wasmMemory.buffer, buffer, length);
    for (let i = 0; i < length; i++) units[i] = text.charCodeAt(i);
    new DataView(wasmMemory.buffer).setUint32(size, length, true);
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
