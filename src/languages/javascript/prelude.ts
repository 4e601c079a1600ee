/** What JavaScript's built-in types, React's hooks and Angular's `inject` do with their values. */
export const PRELUDE = `
class Object {
  toString(): String; hasOwnProperty(key): Number;
  static keys(value): Array<String>;
  static values<T>(value: Record<String, T>): Array<T>;
  static entries<T>(value: Record<String, T>): Array<[String, T]>;
  static assign<T, U>(target: T, source: U, ...more): T & U;
  static freeze<T>(value: T): T;
}
class Number {}
class Guard<T> { $guarded: T; }
class String { $indexed: String; $item: String; split(...args): Array<String>; }
interface Iterable<T> { $item: T; next(): { value: T }; }
class Array<T> implements Iterable<T> {
  $indexed: T;
  static from<T>(items: Iterable<T>): Array<T>;
  static from<T, R>(items: Iterable<T>, f: (item: T, i: Number) => R): Array<R>;
  flat(depth?): Array<T>; with(i, item): Array<T>; toSpliced(...args): Array<T>;
  at(i): T; pop(): T; shift(): T;
  find(f: (item: T, i: Number) => any): T;
  findLast(f: (item: T, i: Number) => any): T;
  findIndex(f: (item: T, i: Number) => any): Number;
  some(f: (item: T, i: Number) => any): Number;
  every(f: (item: T, i: Number) => any): Number;
  forEach(f: (item: T, i: Number) => any): void;
  filter(f: (item: T, i: Number) => any): Array<T>;
  sort(f?: (a: T, b: T) => any): Array<T>;
  toSorted(f?: (a: T, b: T) => any): Array<T>;
  map<R>(f: (item: T, i: Number) => R): Array<R>;
  flatMap<R>(f: (item: T, i: Number) => Array<R>): Array<R>;
  reduce<R>(f: (sum: R, item: T, i: Number) => R, first?: R): R;
  push(...items: Array<T>): Number;
  concat(...more): Array<T>; slice(...args): Array<T>; splice(...args): Array<T>;
  reverse(): Array<T>; toReversed(): Array<T>; join(separator?): String;
  values(): Iterable<T>; entries(): Iterable<[Number, T]>;
}
interface tuple<T> extends Array<T> {}
class Set<T> implements Iterable<T> {
  constructor(items?: Iterable<T>);
  values(): Iterable<T>; keys(): Iterable<T>;
  forEach(f: (item: T) => any): void;
}
class Map<K, V> implements Iterable<[K, V]> {
  constructor(items?: Iterable<[K, V]>);
  get(key): V; keys(): Iterable<K>; values(): Iterable<V>; entries(): Iterable<[K, V]>;
  forEach(f: (value: V, key: K) => any): void;
}
class WeakMap<K, V> extends Map<K, V> {}
class WeakRef<T> { deref(): T; }
class Promise<T> {
  $awaited: T;
  static resolve<T>(value: T): Promise<T>;
  static all<T>(values: Iterable<Promise<T>>): Promise<Array<T>>;
  then<R>(f: (value: T) => Promise<R> | R, g?): Promise<R>;
  catch(f): Promise<T>; finally(f): Promise<T>;
}
interface Record<K, V> { $indexed: V; }
type ReadonlyArray<T> = Array<T>; type ReadonlySet<T> = Set<T>; type ReadonlyMap<K, V> = Map<K, V>;
type Iterator<T> = Iterable<T>; type IterableIterator<T> = Iterable<T>; type Generator<T> = Iterable<T>;
type AsyncIterable<T> = Iterable<T>; type AsyncGenerator<T> = Iterable<T>; type PromiseLike<T> = Promise<T>;
type Readonly<T> = T; type Partial<T> = T; type Required<T> = T; type NonNullable<T> = T;
type Pick<T> = T; type Omit<T> = T; type Exclude<T> = T; type Extract<T> = T;
class JSON {} class Math {} class Date {} class RegExp {} class Error {} class Symbol {}
class Reflect {} class Intl {} class URL {} class Buffer {} class Deno {} class console {}
class process {} class document {} class navigator {} class performance {} class localStorage {}
class Boolean {} class BigInt {} class TypeError {} class RangeError {} class SyntaxError {}
class ArrayBuffer {} class Uint8Array {} class URLSearchParams {} class AbortController {}
class TextEncoder {} class TextDecoder {}
function parseInt(...args): Number; function parseFloat(text): Number;
function isNaN(value): Number; function isFinite(value): Number;
function encodeURI(text): String; function encodeURIComponent(text): String;
function decodeURI(text): String; function decodeURIComponent(text): String;
function setTimeout(...args): Number; function clearTimeout(timer): void;
function setInterval(...args): Number; function clearInterval(timer): void;
function fetch(...args): Promise<Object>;
function structuredClone<T>(value: T): T;

interface RefObject<T> { current: T; }
interface Context<T> { $provided: T; }
type MutableRefObject<T> = RefObject<T>;
type FC<P> = (props: P) => any;
function createContext<T>(value: T): Context<T>;
function inject<T>(token: new () => T): T;
function memo<T>(component: T): T;
function forwardRef<T>(component: T): T;
function createRef<T>(): RefObject<T>;
function useContext<T>(context: Context<T>): T;
function useRef<T>(value: T): RefObject<T>;
function useState<T>(value: (() => T) | T): [T, (value: T) => void];
function useMemo<T>(make: () => T, inputs): T;
function useCallback<T>(callback: T, inputs): T;
`;
