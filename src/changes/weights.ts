/** How much each kind of evidence says that a test belongs to a changed file. */
export const WEIGHTS = {
  calls: 2,
  reaches: 1,
  callsByName: 1,
  usesType: 1,
  usesFile: 1,
  focus: 1,
  sameName: 2,
  likeName: 2,
  nearby: 1,
  inside: 2,
  words: 2,
  testNames: 1,
  together: 2,
  busy: 1,
  size: 0.2,
  foreign: -1,
  inline: 0,
  lines: 0.5,
  cosmetic: -2,
  text: -3,
  aside: -2,
} as const;

export type Signal = keyof typeof WEIGHTS;
