/** What consumers have written about the code, as retrieval reads it. */

export interface Summaries {
  ofSymbol(id: string): string | undefined;
  ofFile(path: string): string | undefined;
}

export const NO_SUMMARIES: Summaries = { ofSymbol: () => undefined, ofFile: () => undefined };
