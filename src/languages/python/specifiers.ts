/** A module specifier. With n after it: the n-th nearest `conftest.py`, where pytest looks for fixtures. */
export const CONFTEST = ".conftest:";
