/** Task families: the kind of job that a query asks for. */

/** In the order in which their cues are tried. The last has none, and takes what is left. */
const FAMILIES = [
  {
    name: "blast_radius_analysis",
    cues: /\b(blast radius|impact|affect(s|ing)?\b|downstream|dependents?\b|who uses)/i,
    preamble: "Work out what a change would reach. List the callers that it would break.",
  },
  {
    name: "call_chain_reasoning",
    cues: /\b(call(s|ed|ing|ers?|ees?)?|invok\w+|trace[sd]?)\b/i,
    preamble: "Follow the calls step by step, and cite the file and line of each.",
  },
  {
    name: "targeted_test_generation",
    cues: /\b((write|generate) (an? |some )?tests?|tests? for|unit tests?)\b/i,
    preamble: "Write focused tests for the code below, in the style of the existing ones.",
  },
  {
    name: "test_impact_lookup",
    cues: /\b(which tests|tests (are )?affected|break (the |any )?tests)\b/i,
    preamble: "Name the tests that exercise the code below.",
  },
  {
    name: "targeted_refactor",
    cues: /\b(refactor|renam|extract|mov(e|ing)\b|restructur|clean up)/i,
    preamble: "Restructure the code below without changing its behaviour, and update every caller.",
  },
  {
    name: "bug_localization",
    cues: /\b(bugs?\b|crash|fail|wrong|broken)|error|exception/i,
    preamble: "Find the cause of the fault in the code below before you propose the smallest fix.",
  },
  {
    name: "config_dependency_reasoning",
    cues: /\b(config|env var|setting|feature flag|environment|yaml|toml|dotenv)/i,
    preamble: "Explain where the setting is read and what depends on it.",
  },
  {
    name: "file_to_symbol_map",
    cues: /\b(symbols in|file content|what is in)\b/i,
    preamble: "Describe what the files below define.",
  },
  {
    name: "symbol_lookup",
    cues: /(?:)/,
    preamble: "Answer from the code below, and cite files and lines.",
  },
] as const;

export type TaskFamily = typeof FAMILIES[number];

/** A hint that names a family decides; any other hint is ignored. */
export function classify(query: string, hint?: string | null): TaskFamily {
  return FAMILIES.find(({ name }) => name === hint) ??
    FAMILIES.find(({ cues }) => cues.test(query))!;
}
