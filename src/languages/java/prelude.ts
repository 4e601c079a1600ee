/**
 * What the JDK's types do with the values that they hold. A primitive is a type named with `$`,
 * whose bases are what it widens to; `$convert` boxes and unboxes.
 */
export const PRELUDE = `
class Object {
  String toString(); boolean equals(Object other); int hashCode(); Class getClass(); Object clone();
  void notify(); void notifyAll(); void wait(long... time);
}
interface $byte extends $short { Byte $convert(); } interface $short extends $int { Short $convert(); }
interface $char extends $int { Character $convert(); } interface $int extends $long { Integer $convert(); }
interface $long extends $float { Long $convert(); } interface $float extends $double { Float $convert(); }
interface $double { Double $convert(); } interface $boolean { Boolean $convert(); }
class Number {
  byte byteValue(); short shortValue(); int intValue(); long longValue(); double doubleValue(); float floatValue();
  static String toString(Object... value); static int compare(Object... args); static int SIZE, BYTES; static Class TYPE;
}
class Byte extends Number implements Comparable<Byte> { byte $convert(); static byte MAX_VALUE, MIN_VALUE; static Byte valueOf(Object... args); }
class Short extends Number implements Comparable<Short> { short $convert(); static short MAX_VALUE, MIN_VALUE; static Short valueOf(Object... args); }
class Integer extends Number implements Comparable<Integer> {
  int $convert(); static int MAX_VALUE, MIN_VALUE; static int parseInt(Object... args); static Integer valueOf(Object... args);
}
class Long extends Number implements Comparable<Long> {
  long $convert(); static long MAX_VALUE, MIN_VALUE; static long parseLong(Object... args); static Long valueOf(Object... args);
}
class Double extends Number implements Comparable<Double> {
  double $convert(); static double NaN, MAX_VALUE, MIN_VALUE, POSITIVE_INFINITY, NEGATIVE_INFINITY;
  static double parseDouble(Object... args); static Double valueOf(Object... args);
}
class Float extends Number implements Comparable<Float> {
  float $convert(); static float NaN, MAX_VALUE, MIN_VALUE, POSITIVE_INFINITY, NEGATIVE_INFINITY;
  static float parseFloat(Object... args); static Float valueOf(Object... args);
}
class Character implements Comparable<Character> {
  char $convert(); static char MAX_VALUE, MIN_VALUE; static Class TYPE; char charValue(); static Character valueOf(Object... args);
}
class Boolean implements Comparable<Boolean> {
  boolean $convert(); static Boolean TRUE, FALSE; static Class TYPE; boolean booleanValue(); static Boolean valueOf(Object... args); static boolean parseBoolean(Object... args);
}
class BigInteger extends Number implements Comparable<BigInteger> { static BigInteger ZERO, ONE, TEN; static BigInteger valueOf(Object... args); }
class BigDecimal extends Number implements Comparable<BigDecimal> { static BigDecimal ZERO, ONE, TEN; static BigDecimal valueOf(Object... args); }
class Math { static <T> T abs(T a); static <T> T min(T a, T b); static <T> T max(T a, T b); }
class System { static long currentTimeMillis(); static long nanoTime(); static String getProperty(Object... args); static String lineSeparator(); static String getenv(Object... args); }
class Duration {
  static Duration ZERO; static Duration ofNanos(Object... args); static Duration ofMillis(Object... args); static Duration ofSeconds(Object... args);
  static Duration ofMinutes(Object... args); static Duration ofHours(Object... args); static Duration ofDays(Object... args); long toMillis(); long toNanos();
}
class Pattern { static Pattern compile(Object... args); } class UUID { static UUID randomUUID(); static UUID fromString(Object... args); }
class Charset { static Charset forName(Object... args); static Charset defaultCharset(); String name(); }
class StandardCharsets { static Charset UTF_8, UTF_16, US_ASCII, ISO_8859_1; }
class File { Path toPath(); String getName(); String getPath(); String getAbsolutePath(); File getParentFile(); }
class Path { static Path of(Object... args); Path resolve(Object... args); Path getParent(); File toFile(); } class Paths { static Path get(Object... args); }
interface CharSequence { int length(); char charAt(int i); }
class String implements CharSequence, Comparable<String> {
  static String valueOf(Object value); static String format(Object... args); static String join(Object... args);
  String substring(int... range); String trim(); String replace(Object a, Object b); String repeat(int n);
  String toLowerCase(Object... locale); String toUpperCase(Object... locale); String[] split(Object... args);
  boolean contains(Object... args); boolean startsWith(Object... args); boolean endsWith(Object... args); String strip(); String replaceAll(Object... args); String formatted(Object... args);
  byte[] getBytes(Object... charset); char[] toCharArray(); boolean isEmpty(); int indexOf(Object... args);
}
class StringBuffer implements CharSequence, Appendable { StringBuffer append(Object... args); }
class StringBuilder implements CharSequence, Appendable { StringBuilder append(Object... args); }
interface Appendable {} interface Comparable<T> { int compareTo(T other); }
class Reader {} class StringReader extends Reader {} class InputStreamReader extends Reader {}
class BufferedReader extends Reader {} class Writer implements Appendable {} class StringWriter extends Writer {}
class OutputStreamWriter extends Writer {} class InputStream {} class OutputStream {}
class ByteArrayInputStream extends InputStream {} class ByteArrayOutputStream extends OutputStream { byte[] toByteArray(); }
class Throwable { String getMessage(); Throwable getCause(); }
class Exception extends Throwable {} class RuntimeException extends Exception {} class IOException extends Exception {}
interface Type {} interface ParameterizedType extends Type {}
class Class<T> implements Type { T cast(Object value); T newInstance(Object... args); String getName(); String getSimpleName();
  Constructor<T> getConstructor(Object... args); Constructor<T> getDeclaredConstructor(Object... args); T[] getEnumConstants(); }
class Constructor<T> { T newInstance(Object... args); }
class ServiceLoader<T> extends Iterable<T> { static <T> ServiceLoader<T> load(Class<T> type, Object... loader); }
class Enum<T> implements Comparable<T> { static T[] values(); static T valueOf(String name); String name(); int ordinal(); }
class Array<T> { T $item; int length; T[] clone(); }
interface Runnable { void run(); } interface Supplier<R> { R get(); } interface Callable<R> { R call(); }
interface Consumer<T> { void accept(T value); } interface BiConsumer<T, U> { void accept(T a, U b); }
interface Function<T, R> { R apply(T value); } interface BiFunction<T, U, R> { R apply(T a, U b); }
interface UnaryOperator<T> extends Function<T, T> {} interface Predicate<T> { boolean test(T value); }
interface BinaryOperator<T> extends BiFunction<T, T, T> {} interface BiPredicate<T, U> { boolean test(T a, U b); }
interface ToIntFunction<T> { int applyAsInt(T value); } interface ToLongFunction<T> { long applyAsLong(T value); }
interface ToDoubleFunction<T> { double applyAsDouble(T value); } interface IntFunction<R> { R apply(int value); }
interface Comparator<T> {
  int compare(T a, T b); default Comparator<T> reversed() {} default Comparator<T> thenComparing(Function<T, Object> key) {}
}
class Iterator<T> { T next(); void forEachRemaining(Consumer<T> f); } class ListIterator<T> extends Iterator<T> { T previous(); }
class Enumeration<T> { T nextElement(); }
class Iterable<T> { T $item; Iterator<T> iterator(); void forEach(Consumer<T> f); }
class Collection<T> extends Iterable<T> {
  int size(); boolean isEmpty(); Stream<T> stream(); Stream<T> parallelStream(); boolean removeIf(Predicate<T> f);
  T peek(); T poll(); T pop(); T take(); T getFirst(); T getLast(); T removeFirst(); T removeLast();
  T peekFirst(); T peekLast(); T pollFirst(); T pollLast(); T first(); T last(); T element(); T remove();
  Object[] toArray(); <A> A[] toArray(A[] into);
}
class List<T> extends Collection<T> {
  static <T> List<T> of(T... items); static <T> List<T> copyOf(Iterable<T> items);
  T get(int i); T remove(Object key); List<T> subList(int a, int b); void sort(Comparator<T> f);
  void replaceAll(UnaryOperator<T> f); T set(int i, T item); List<T> reversed(); ListIterator<T> listIterator(int... at);
}
class Set<T> extends Collection<T> { static <T> Set<T> of(T... items); static <T> Set<T> copyOf(Iterable<T> items); }
class AbstractCollection<T> extends Collection<T> {} class AbstractList<T> extends List<T> {} class AbstractSet<T> extends Set<T> {}
class SortedSet<T> extends Set<T> {} class NavigableSet<T> extends SortedSet<T> {} class EnumSet<T> extends Set<T> {}
class CopyOnWriteArrayList<T> extends List<T> {} class Vector<T> extends List<T> {}
class ConcurrentLinkedQueue<T> extends Queue<T> {} class LinkedBlockingQueue<T> extends BlockingQueue<T> {}
class Queue<T> extends Collection<T> {} class Deque<T> extends Queue<T> {} class ArrayDeque<T> extends Deque<T> {}
class BlockingQueue<T> extends Queue<T> {} class PriorityQueue<T> extends Queue<T> {} class Stack<T> extends List<T> {}
class ArrayList<T> extends List<T> { ArrayList(Iterable<T>... items) {} } class LinkedList<T> extends List<T> implements Deque<T> {}
class ImmutableList<T> extends List<T> {} class ImmutableSet<T> extends Set<T> {}
class HashSet<T> extends Set<T> { HashSet(Iterable<T>... items) {} } class LinkedHashSet<T> extends HashSet<T> {}
class TreeSet<T> extends NavigableSet<T> {}
class Entry<K, V> { K getKey(); V getValue(); }
class Map<K, V> {
  V get(Object key); V remove(Object key); V put(K key, V value); V putIfAbsent(K key, V value);
  V getOrDefault(Object key, V other); V computeIfAbsent(K key, Function<K, V> f); int size();
  static <K, V> Map<K, V> of(K key, V value, Object... more); V compute(K key, BiFunction<K, V, V> f);
  V computeIfPresent(K key, BiFunction<K, V, V> f); V merge(K key, V value, BinaryOperator<V> f);
  Set<K> keySet(); Collection<V> values(); Set<Entry<K, V>> entrySet(); void forEach(BiConsumer<K, V> f);
}
class HashMap<K, V> extends Map<K, V> {} class LinkedHashMap<K, V> extends HashMap<K, V> {}
class NavigableMap<K, V> extends SortedMap<K, V> {} class IdentityHashMap<K, V> extends Map<K, V> {} class WeakHashMap<K, V> extends Map<K, V> {}
class TreeMap<K, V> extends NavigableMap<K, V> {} class SortedMap<K, V> extends Map<K, V> {} class EnumMap<K, V> extends Map<K, V> {}
class ConcurrentMap<K, V> extends Map<K, V> {} class ConcurrentHashMap<K, V> extends ConcurrentMap<K, V> {}
class AbstractMap<K, V> extends Map<K, V> {} class ImmutableMap<K, V> extends Map<K, V> {}
class Stream<T> {
  static <T> Stream<T> of(T... items);
  Stream<T> filter(Predicate<T> f); Stream<T> peek(Consumer<T> f); Stream<T> sorted(Comparator<T>... f);
  Stream<T> distinct(); Stream<T> limit(long n); Stream<T> skip(long n);
  <R> Stream<R> map(Function<T, R> f); <R> Stream<R> flatMap(Function<T, Stream<R>> f);
  IntStream mapToInt(ToIntFunction<T> f); LongStream mapToLong(ToLongFunction<T> f); DoubleStream mapToDouble(ToDoubleFunction<T> f);
  Stream<T> takeWhile(Predicate<T> f); Stream<T> dropWhile(Predicate<T> f); Stream<T> parallel(); long count();
  static <T> Stream<T> concat(Stream<T> a, Stream<T> b); void forEachOrdered(Consumer<T> f); Iterator<T> iterator();
  Optional<T> reduce(BinaryOperator<T> f); T reduce(T start, BinaryOperator<T> f);
  List<T> collect(ListCollector c); Set<T> collect(SetCollector c); <R> R collect(Collector<T, ?, R> c);
  void forEach(Consumer<T> f); List<T> toList();
  boolean anyMatch(Predicate<T> f); boolean allMatch(Predicate<T> f); boolean noneMatch(Predicate<T> f);
  Optional<T> findFirst(); Optional<T> findAny(); Optional<T> min(Comparator<T> f); Optional<T> max(Comparator<T> f);
}
class Collector<T, A, R> {} class ListCollector extends Collector {} class SetCollector extends Collector {}
class Collectors {
  static ListCollector toList(); static ListCollector toUnmodifiableList(); static SetCollector toSet();
  static Collector<?, ?, String> joining(Object... args);
}
class Optional<T> {
  static <T> Optional<T> of(T value); static <T> Optional<T> ofNullable(T value);
  T get(); T orElse(T other); T orElseGet(Supplier<T> f); T orElseThrow(Object... f);
  void ifPresent(Consumer<T> f); Optional<T> filter(Predicate<T> f);
  <R> Optional<R> map(Function<T, R> f); <R> R flatMap(Function<T, R> f);
  void ifPresentOrElse(Consumer<T> f, Runnable other); Optional<T> or(Object f); Stream<T> stream(); static Optional empty();
}
class Future<T> { T get(Object... time); }
class CompletionStage<T> {
  <R> CompletableFuture<R> thenApply(Function<T, R> f); <R> R thenCompose(Function<T, R> f); void thenAccept(Consumer<T> f);
  CompletableFuture<T> whenComplete(BiConsumer<T, Throwable> f); <R> CompletableFuture<R> handle(BiFunction<T, Throwable, R> f);
  CompletableFuture<T> exceptionally(Function<Throwable, T> f); CompletableFuture<T> toCompletableFuture();
}
class CompletableFuture<T> extends Future<T> implements CompletionStage<T> {
  T join(); static <T> CompletableFuture<T> completedFuture(T value);
  static <T> CompletableFuture<T> supplyAsync(Supplier<T> f, Object... executor);
}
class AtomicReference<T> {
  T get(); T getAndSet(T value); T updateAndGet(UnaryOperator<T> f); T getAndUpdate(UnaryOperator<T> f);
}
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
