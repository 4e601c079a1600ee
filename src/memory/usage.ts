/** The token economy: what calls to models cost, and what retrieval saved. */
import { z } from "zod";
import { type Usage, USAGE_SUMS, type UsageSums } from "../store/records/records.ts";

export function totalsShape() {
  return z.object({
    calls: z.int(),
    input_tokens: z.int(),
    output_tokens: z.int(),
    total_tokens: z.int(),
    verified_successes: z.int(),
    baseline_input_tokens: z.int(),
    saved_tokens_vs_baseline: z.int(),
    cache_hits: z.int(),
    cache_saved_tokens: z.int(),
    reused_tokens: z.int(),
    token_reduction_pct: z.number(),
    cache_hit_rate_pct: z.number(),
    total_price_usd: z.number(),
    tokens_per_verified_success: z.number().nullable(),
    price_per_verified_success: z.number().nullable(),
  });
}
export type Totals = z.infer<ReturnType<typeof totalsShape>>;

export function totalsOf({ latency_ms: _, ...sums }: UsageSums): Totals {
  const total_tokens = sums.input_tokens + sums.output_tokens;
  const perSuccess = (amount: number, places: number) =>
    sums.verified_successes ? rounded(amount / sums.verified_successes, places) : null;
  return {
    ...sums,
    total_tokens,
    total_price_usd: dollars(sums.total_price_usd),
    token_reduction_pct: percent(sums.saved_tokens_vs_baseline, sums.baseline_input_tokens),
    cache_hit_rate_pct: percent(sums.cache_hits, sums.calls),
    tokens_per_verified_success: perSuccess(total_tokens, 2),
    price_per_verified_success: perSuccess(sums.total_price_usd, 8),
  };
}

export function overall({ models, verified_successes }: Usage): Totals {
  const sums = USAGE_SUMS.map((
    name,
  ) => [name, models.reduce((sum, model) => sum + model[name], 0)]);
  return totalsOf({ ...Object.fromEntries(sums), verified_successes });
}

export function percent(part: number, whole: number): number {
  return whole ? rounded(100 * part / whole, 2) : 0;
}

/** To the eight places that are stored. */
export function dollars(amount: number): number {
  return rounded(amount, 8);
}

export function rounded(amount: number, places: number): number {
  return Number(amount.toFixed(places));
}
