/**
 * How much each kind of evidence says that a test belongs to a changed file. A value is from 0 to 1
 * unless stated, and the points add up to the logarithm of the test's odds. The weights were fitted
 * to the tests that earlier commits of other repositories changed; docs/changes.md has the method.
 */
export const WEIGHTS = {
  /** It uses a changed symbol. Low, because such a test also scores for the symbol's name. */
  calls: 0.5,
  /** It reaches one through other code. A path through a hub has a value near 0. */
  reaches: 0.8,
  /** It calls the name on a receiver of unknown type. The value is shared among the namesakes. */
  callsByName: 1.8,
  /** It uses the type whose member has changed. */
  usesType: 0.2,
  /** It uses or imports anything of the file. */
  usesFile: 0.3,
  /** It is the changed file, which holds tests. This offsets `inline`. */
  inside: 1.9,

  /** Its name has the words of the file's path. */
  likeName: 1.5,
  /** Its name has no other words. */
  wholeName: 0.3,
  /** Its name has the words of the changed lines. This finds a feature's test for a central file. */
  topic: 3.0,
  /** It holds the identifiers and strings of the change, which covers what no call shows. */
  words: 3.4,
  /** The best of those alone, so that one telling word beats many common ones. */
  rareWord: 1.1,
  /** They are in the names of its test functions. */
  testNames: 1.0,

  /** Earlier commits changed both. The only sign of an end-to-end test. */
  together: 3.0,
  /** It has been changed lately, so it is where the current work is tested. */
  busy: 1.1,

  /** Both lie below the same manifest. */
  samePackage: 1.1,
  /** Their folders start alike, once `src`, `tests` and the like are left out. */
  nearby: 0.3,
  /** The logarithm of its length. A long file collects every other kind of evidence by chance. */
  size: -0.3,
  /** It is in a language that cannot call the file's. */
  foreign: -2.0,
  /** It is a source file with tests in it, and those are mostly about that file. */
  inline: -2.2,

  // These are the same for all tests of one changed file, and weigh it against the others.
  /** The logarithm of the number of changed lines. */
  lines: 0.9,
  /** Only comments have changed. */
  cosmetic: -2.5,
  /** It is no source file. */
  text: -1.6,
  /** It is an example, a document or a tool of the project. */
  aside: -1.8,
} as const;

export type Signal = keyof typeof WEIGHTS;
