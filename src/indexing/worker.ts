/** A parsing thread. It answers its jobs in order. */
import { messageOf } from "../errors.ts";
import { loadRuntime } from "../extraction/parser.ts";
import { extractorFor } from "../extraction/source.ts";
import type { Job, Reply } from "./pool.ts";

const thread = self as unknown as {
  onmessage: (event: MessageEvent<Job>) => void;
  postMessage(reply: Reply, transfer?: Transferable[]): void;
};

// Tree-sitter takes `process` as a sign to load Node's modules, which cost more than it does.
Reflect.deleteProperty(globalThis, "process");

let previous: Promise<unknown> = loadRuntime();
thread.onmessage = ({ data }) => {
  previous = previous.then(() => run(data));
};

async function run({ grammar, text }: Job): Promise<void> {
  const extract = await extractorFor(grammar);
  try {
    const facts = extract(text);
    thread.postMessage({ facts }, [facts.buffer]);
  } catch (error) {
    thread.postMessage({ failure: messageOf(error) });
  }
}
