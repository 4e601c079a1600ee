/** A question about a whole repository, cut into eight steps that each fit a pack. */
import { ServiceError } from "../errors.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import type { Profile } from "./budget.ts";
import { requestIn, type TaskFamily } from "./families.ts";
import { type Landmarks, landmarksOf } from "./landmarks.ts";
import { testFilesOf, type VerificationPlan } from "./verification_plan.ts";

const MAX_NAMED = 5;
const MIN_STEP_TOKENS = 2048;

/** What the requested profile makes of each step's profile and cap. */
interface Sizes {
  broad: string;
  precise: string;
  deep: string;
  survey: number;
  followUp: number;
}

const SIZES: Record<string, Sizes> = {
  review: { broad: "review", precise: "review", deep: "review", survey: 6000, followUp: 8192 },
  medium: { broad: "review", precise: "review", deep: "medium", survey: 6000, followUp: 8192 },
  patch: { broad: "small", precise: "patch", deep: "patch", survey: 6000, followUp: 6000 },
  small: { broad: "small", precise: "small", deep: "patch", survey: 4096, followUp: 6000 },
};

interface StepDefinition {
  id: string;
  kind: string;
  hint: string;
  priority: number;
  /** Positions in this table, from 1. */
  after: number[];
  size(sizes: Sizes): [profile: string, cap: number];
  checks?: ("lint" | "static_analysis")[];
  objective: string;
  /** What it looks at, and whether it names those symbols, their files or their services. */
  focus: string;
  landmarks: keyof Landmarks;
  names: "symbols" | "files" | "services";
}

const STEPS: readonly StepDefinition[] = [
  {
    id: "step_repo_overview",
    kind: "repo_overview",
    hint: "file_to_symbol_map",
    priority: 100,
    after: [],
    size: ({ broad }) => [broad, 4096],
    objective: "Learn how the repository is laid out and what its central files define",
    focus: "the central files",
    landmarks: "central",
    names: "files",
  },
  {
    id: "step_service_overview",
    kind: "service_subsystem_overview",
    hint: "config_dependency_reasoning",
    priority: 90,
    after: [1],
    size: ({ broad, survey }) => [broad, survey],
    objective: "Learn what each service or subsystem is for",
    focus: "the services",
    landmarks: "services",
    names: "services",
  },
  {
    id: "step_high_risk_files",
    kind: "high_risk_files",
    hint: "bug_localization",
    priority: 80,
    after: [1],
    size: ({ survey }) => ["small", survey],
    checks: ["lint", "static_analysis"],
    objective: "Look for faults where a change is riskiest",
    focus: "the riskiest files",
    landmarks: "risky",
    names: "files",
  },
  {
    id: "step_entrypoints",
    kind: "entrypoints_execution_flow",
    hint: "call_chain_reasoning",
    priority: 75,
    after: [1],
    size: ({ precise }) => [precise, 6000],
    objective: "Follow execution from where it enters the code",
    focus: "the entry points",
    landmarks: "entryPoints",
    names: "symbols",
  },
  {
    id: "step_hot_paths",
    kind: "key_symbols_hot_paths",
    hint: "call_chain_reasoning",
    priority: 70,
    after: [2, 4],
    size: ({ precise }) => [precise, 6000],
    objective: "Read the functions that most paths go through",
    focus: "the most used functions",
    landmarks: "hot",
    names: "symbols",
  },
  {
    id: "step_tests",
    kind: "tests_verification_targets",
    hint: "test_impact_lookup",
    priority: 60,
    after: [3, 4],
    size: () => ["small", 4096],
    checks: ["lint"],
    objective: "See what the tests cover, and which to run after a change",
    focus: "the tests",
    landmarks: "tests",
    names: "files",
  },
  {
    id: "step_architecture_risks",
    kind: "architecture_risks",
    hint: "blast_radius_analysis",
    priority: 50,
    after: [3, 5, 6],
    size: ({ broad, survey }) => [broad, survey],
    checks: ["static_analysis"],
    objective: "Find the coupling that makes a change spread",
    focus: "what most other code depends on",
    landmarks: "coupling",
    names: "symbols",
  },
  {
    id: "step_follow_up",
    kind: "follow_up_deep_dive",
    hint: "targeted_refactor",
    priority: 40,
    after: [7],
    size: ({ deep, followUp }) => [deep, followUp],
    checks: ["lint", "static_analysis"],
    objective: "Read closely what is most worth restructuring",
    focus: "the longest of the much used functions",
    landmarks: "intricate",
    names: "symbols",
  },
];

export interface AnalysisStep {
  step_id: string;
  step_kind: string;
  objective: string;
  step_query: string;
  task_hint: string;
  working_set_hint: string;
  suggested_output_profile: string;
  suggested_target_context: number;
  verification_plan: VerificationPlan;
  priority: number;
  depends_on: string[];
  /** The files, services or symbols that it names. */
  targets: string[];
}

export interface AnalysisPlan {
  plan_kind: "analyze_code";
  query: string;
  rationale: string;
  steps: AnalysisStep[];
}

/** Without a graph the steps name nothing. */
export function analysisPlan(
  query: string,
  profile: Profile,
  maxTokens: number,
  graph: Snapshot | undefined,
): AnalysisPlan {
  const steps = STEPS.map((step): AnalysisStep => {
    const [profileName, cap] = step.size(SIZES[profile.name] ?? SIZES.small);
    const symbols = graph ? focusOf(graph, step.id) : [];
    const tests = graph ? testFilesOf(graph, symbols) : [];
    const targets = tests.length || !graph ? tests : namesOf(graph, symbols, step.names);
    const focus = targets.length ? `${step.focus}: ${targets.join(", ")}` : step.focus;
    return {
      step_id: step.id,
      step_kind: step.kind,
      objective: step.objective,
      step_query: `${query}\nFocus on ${focus}`,
      task_hint: step.hint,
      working_set_hint: focus,
      suggested_output_profile: profileName,
      suggested_target_context: Math.min(cap, Math.max(MIN_STEP_TOKENS, maxTokens)),
      verification_plan: {
        tests,
        lint: step.checks?.includes("lint") ?? false,
        typecheck: false,
        static_analysis: step.checks?.includes("static_analysis") ?? false,
      },
      priority: step.priority,
      depends_on: step.after.map((position) => STEPS[position - 1].id),
      targets,
    };
  });
  const rationale = "One pack cannot hold a repository. Take the steps in order, " +
    "and pass each step_id as analysis_step_id to get its pack.";
  return { plan_kind: "analyze_code", query, rationale, steps };
}

/** The symbols that a step is about, most notable first. */
export function focusOf(graph: Snapshot, stepId: string): number[] {
  return landmarksOf(graph)[STEPS[stepPosition(stepId)].landmarks];
}

function namesOf(graph: Snapshot, symbols: number[], names: StepDefinition["names"]): string[] {
  const { file } = graph.tables.symbols;
  const nameOf = (symbol: number) =>
    names === "symbols"
      ? graph.idOf(symbol)
      : (names === "files" ? graph.paths : graph.services)[file[symbol]];
  return [...new Set(symbols.map(nameOf))].slice(0, MAX_NAMED);
}

/** The first step, unless an id names another. Throws if it names none. */
export function stepPosition(stepId: string | null | undefined): number {
  const position = stepId ? STEPS.findIndex(({ id }) => id === stepId) : 0;
  if (position >= 0) return position;
  throw new ServiceError(
    "bad_request",
    `Unknown analysis_step_id ${JSON.stringify(stepId!.slice(0, 80))}. Use one of ${
      STEPS.map(({ id }) => id).join(", ")
    }`,
  );
}

const WHOLE = String.raw`(code ?base|code|repo|repository|program|project)`;
const FILLER = String.raw`((the|this|that|my|our|whole|entire)\s){0,3}`;
const ASKS_FOR_WHOLE = String
  .raw`\b((analy[sz]e|understand)\s${FILLER}${WHOLE}|(${WHOLE}|architecture)\soverview|overview\sof\s${FILLER}(${WHOLE}|architecture))\b`;
const BROAD_WORD = /\b(analy[sz]e|understand|overview|architecture)\b/i;

/** Only a report's title counts: its body says "I don't understand the code" of one function. */
export function isBroad(query: string, family: TaskFamily, profile: Profile): boolean {
  const request = requestIn(query).replace(/\s+/g, " ");
  const isOpen = profile.name === "review" ||
    ["symbol_lookup", "file_to_symbol_map"].includes(family.name);
  return new RegExp(ASKS_FOR_WHOLE, "i").test(request) || isOpen && BROAD_WORD.test(request);
}

/** A broad query without the words that make it so: what is left is its subject, if it has one. */
export function subjectOf(query: string): string {
  const asking = String.raw`${WHOLE}|whole|entire|please|help|give|show|want|need|let|explain`;
  return query.replace(new RegExp(String.raw`${BROAD_WORD.source}|\b(${asking})\b`, "gi"), "");
}
