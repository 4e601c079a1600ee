/** A parsing thread. It answers its jobs in order. */
import { messageOf } from "../errors.ts";
import { extractCode } from "../extraction/extract.ts";
import { parserFor } from "../extraction/parser.ts";
import { languageWith } from "../languages/mod.ts";
import type { Job, Reply } from "./pool.ts";

const thread = self as unknown as {
  onmessage: (event: MessageEvent<Job>) => void;
  postMessage(reply: Reply, transfer?: Transferable[]): void;
};

let previous = Promise.resolve();
thread.onmessage = ({ data }) => {
  previous = previous.then(() => run(data));
};

async function run({ grammar, text }: Job): Promise<void> {
  const parse = await parserFor(grammar, text);
  try {
    const facts = extractCode(text, languageWith(grammar)!, parse);
    thread.postMessage({ facts }, [facts.buffer]);
  } catch (error) {
    thread.postMessage({ failure: messageOf(error) });
  }
}
