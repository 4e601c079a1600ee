/**
 * What the JDK's types do with the values that they hold. A primitive is a type named with `$`,
 * whose bases are what it converts to.
 */
export const PRELUDE = `
class Object {
  String toString(); boolean equals(Object other); int hashCode(); Class getClass(); Object clone();
  void notify(); void notifyAll(); void wait(long... time);
}
interface $byte extends $short {} interface $short extends $int {} interface $char extends $int, Character {}
interface $int extends $long, Integer {} interface $long extends $float {} interface $float extends $double {}
interface $double {} interface $boolean extends Boolean {}
class Number { int intValue(); long longValue(); double doubleValue(); float floatValue(); }
class Integer extends Number { static int MAX_VALUE, MIN_VALUE; static int parseInt(); static Integer valueOf(); }
class Long extends Number { static long MAX_VALUE, MIN_VALUE; static long parseLong(); static Long valueOf(); }
class Double extends Number {
  static double NaN, MAX_VALUE, MIN_VALUE, POSITIVE_INFINITY, NEGATIVE_INFINITY;
  static double parseDouble(); static Double valueOf();
}
class Float extends Number {
  static float NaN, MAX_VALUE, MIN_VALUE, POSITIVE_INFINITY, NEGATIVE_INFINITY; static Float valueOf();
}
class Short extends Number {} class Byte extends Number {} class Character {}
class BigInteger extends Number {} class BigDecimal extends Number {}
class Boolean { static Boolean TRUE, FALSE; static Boolean valueOf(); static boolean parseBoolean(); }
interface CharSequence { int length(); char charAt(int i); }
class String implements CharSequence, Comparable<String> {
  static String valueOf(Object value); static String format(Object... args); static String join(Object... args);
  String substring(int... range); String trim(); String replace(Object a, Object b); String repeat(int n);
  String toLowerCase(Object... locale); String toUpperCase(Object... locale); String[] split(Object... args);
  byte[] getBytes(Object... charset); char[] toCharArray(); boolean isEmpty(); int indexOf(Object... args);
}
class StringBuilder implements CharSequence, Appendable { StringBuilder append(Object... args); }
interface Appendable {} interface Comparable<T> { int compareTo(T other); }
class Reader {} class StringReader extends Reader {} class InputStreamReader extends Reader {}
class BufferedReader extends Reader {} class Writer implements Appendable {} class StringWriter extends Writer {}
class OutputStreamWriter extends Writer {} class InputStream {} class OutputStream {}
class ByteArrayInputStream extends InputStream {} class ByteArrayOutputStream extends OutputStream {}
class Throwable { String getMessage(); Throwable getCause(); }
class Exception extends Throwable {} class RuntimeException extends Exception {} class IOException extends Exception {}
interface Type {} interface ParameterizedType extends Type {}
class Class<T> implements Type { T cast(Object value); T newInstance(); String getName(); String getSimpleName(); T[] getEnumConstants(); }
class Enum<T> { static T[] values(); static T valueOf(String name); String name(); int ordinal(); }
class Array<T> { T $item; int length; T[] clone(); }
interface Runnable { void run(); } interface Supplier<R> { R get(); } interface Callable<R> { R call(); }
interface Consumer<T> { void accept(T value); } interface BiConsumer<T, U> { void accept(T a, U b); }
interface Function<T, R> { R apply(T value); } interface BiFunction<T, U, R> { R apply(T a, U b); }
interface UnaryOperator<T> extends Function<T, T> {} interface Predicate<T> { boolean test(T value); }
interface Comparator<T> { int compare(T a, T b); }
class Iterator<T> { T next(); }
class Iterable<T> { T $item; Iterator<T> iterator(); void forEach(Consumer<T> f); }
class Collection<T> extends Iterable<T> {
  int size(); boolean isEmpty(); Stream<T> stream(); Stream<T> parallelStream(); boolean removeIf(Predicate<T> f);
  T peek(); T poll(); T pop(); T take(); T getFirst(); T getLast(); T removeFirst(); T removeLast();
}
class List<T> extends Collection<T> {
  static <T> List<T> of(T... items); static <T> List<T> copyOf(Iterable<T> items);
  T get(int i); T remove(Object key); List<T> subList(int a, int b); void sort(Comparator<T> f);
  void replaceAll(UnaryOperator<T> f);
}
class Set<T> extends Collection<T> { static <T> Set<T> of(T... items); }
class Queue<T> extends Collection<T> {} class Deque<T> extends Queue<T> {} class ArrayDeque<T> extends Deque<T> {}
class BlockingQueue<T> extends Queue<T> {} class PriorityQueue<T> extends Queue<T> {} class Stack<T> extends List<T> {}
class ArrayList<T> extends List<T> { ArrayList(Iterable<T>... items) {} } class LinkedList<T> extends List<T> {}
class ImmutableList<T> extends List<T> {} class ImmutableSet<T> extends Set<T> {}
class HashSet<T> extends Set<T> {} class LinkedHashSet<T> extends Set<T> {} class TreeSet<T> extends Set<T> {}
class Entry<K, V> { K getKey(); V getValue(); }
class Map<K, V> {
  V get(Object key); V remove(Object key); V put(K key, V value); V putIfAbsent(K key, V value);
  V getOrDefault(Object key, V other); V computeIfAbsent(K key, Function<K, V> f); int size();
  Set<K> keySet(); Collection<V> values(); Set<Entry<K, V>> entrySet(); void forEach(BiConsumer<K, V> f);
}
class HashMap<K, V> extends Map<K, V> {} class LinkedHashMap<K, V> extends Map<K, V> {}
class TreeMap<K, V> extends Map<K, V> {} class SortedMap<K, V> extends Map<K, V> {} class EnumMap<K, V> extends Map<K, V> {}
class ConcurrentMap<K, V> extends Map<K, V> {} class ConcurrentHashMap<K, V> extends ConcurrentMap<K, V> {}
class AbstractMap<K, V> extends Map<K, V> {} class ImmutableMap<K, V> extends Map<K, V> {}
class Stream<T> {
  static <T> Stream<T> of(T... items);
  Stream<T> filter(Predicate<T> f); Stream<T> peek(Consumer<T> f); Stream<T> sorted(Comparator<T>... f);
  Stream<T> distinct(); Stream<T> limit(long n); Stream<T> skip(long n);
  <R> Stream<R> map(Function<T, R> f); <R> Stream<R> flatMap(Function<T, Stream<R>> f);
  Object mapToInt(Function<T, Object> f); void forEach(Consumer<T> f); List<T> toList();
  boolean anyMatch(Predicate<T> f); boolean allMatch(Predicate<T> f); boolean noneMatch(Predicate<T> f);
  Optional<T> findFirst(); Optional<T> findAny(); Optional<T> min(Comparator<T> f); Optional<T> max(Comparator<T> f);
}
class Optional<T> {
  static <T> Optional<T> of(T value); static <T> Optional<T> ofNullable(T value);
  T get(); T orElse(T other); T orElseGet(Supplier<T> f); T orElseThrow(Object... f);
  void ifPresent(Consumer<T> f); Optional<T> filter(Predicate<T> f);
  <R> Optional<R> map(Function<T, R> f); <R> R flatMap(Function<T, R> f);
}
class Future<T> { T get(Object... time); }
class CompletableFuture<T> extends Future<T> {
  T join(); <R> CompletableFuture<R> thenApply(Function<T, R> f); void thenAccept(Consumer<T> f);
}
class AtomicReference<T> { T get(); T getAndSet(T value); }
class ThreadLocal<T> { T get(); } class WeakReference<T> { T get(); } class SoftReference<T> { T get(); }
class Arrays { static <T> List<T> asList(T... items); static <T> Stream<T> stream(T[] items); static <T> T copyOf(T items, int n); }
class Collections {
  static <T> List<T> singletonList(T item); static <T> Set<T> singleton(T item); static List emptyList();
  static Map emptyMap(); static Map singletonMap(Object key, Object value);
  static <T> T unmodifiableList(T list); static <T> T unmodifiableMap(T map); static <T> T unmodifiableSet(T set);
}
class Objects { static <T> T requireNonNull(T value, Object... message); }
<T> T checkNotNull(T value, Object... message);
<T> T assertThrows(Class<T> type, Runnable body);
<T> T mock(Class<T> type); <T> T spy(T value); <T> T verify(T value, Object... mode);
`;
