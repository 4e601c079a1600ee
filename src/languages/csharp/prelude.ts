/**
 * What .NET's types do with the values that they hold. A primitive is a type named with `_`, whose
 * bases are what it converts to. `Item` is what a collection yields.
 */
export const PRELUDE = `
class Object {
  string ToString(); bool Equals(params object[] others); int GetHashCode(); Type GetType();
  bool ReferenceEquals(object a, object b);
}
class _byte : _short, _ushort {} class _sbyte : _short {} class _short : _int {}
class _ushort : _int, _uint {} class _uint : _long, _ulong {} class _ulong : _float, _decimal {}
class _char : _int {} class _int : _long, Nullable<int> {} class _long : _float, _decimal, Nullable<long> {}
class _float : _double {} class _double {} class _decimal {} class _bool : Nullable<bool> {}
class Nullable<T> { T Value; T GetValueOrDefault(); }
class Anonymous {} class Type {} class Guid {} class TimeSpan {} class DateTime {} class DateTimeOffset {}
class String : IEnumerable<char> {
  int Length; char this[int i] { get; } static string Empty;
  static string Format(params object[] args); static string Join(params object[] args);
  static string Concat(params object[] args); string Substring(params int[] range);
  string Trim(params char[] marks); string Replace(params object[] args); string[] Split(params object[] args);
}
class Exception { string Message; Exception InnerException; }
class ArgumentException : Exception {} class ArgumentNullException : ArgumentException {}
class InvalidOperationException : Exception {} class NotSupportedException : Exception {}
class NotImplementedException : Exception {} class AggregateException : Exception {}
class TextWriter {} class StringWriter : TextWriter {} class StreamWriter : TextWriter {}
delegate void Action(); delegate void Action<A>(A a); delegate void Action<A, B>(A a, B b);
delegate void Action<A, B, C>(A a, B b, C c); delegate bool Predicate<A>(A a);
delegate R Func<R>(); delegate R Func<A, R>(A a); delegate R Func<A, B, R>(A a, B b);
delegate R Func<A, B, C, R>(A a, B b, C c); delegate void EventHandler<A>(object sender, A a);
class Expression<T> : T {}
class IEnumerable<T> {
  T Item; IEnumerator<T> GetEnumerator();
  T First(params Func<T, bool>[] f); T FirstOrDefault(params Func<T, bool>[] f); T ElementAt(int i);
  T Last(params Func<T, bool>[] f); T LastOrDefault(params Func<T, bool>[] f);
  T Single(params Func<T, bool>[] f); T SingleOrDefault(params Func<T, bool>[] f);
  bool Any(params Func<T, bool>[] f); bool All(Func<T, bool> f); int Count(params Func<T, bool>[] f);
  IEnumerable<T> Where(Func<T, bool> f); IEnumerable<T> OrderBy(Func<T, object> f);
  IEnumerable<T> OrderByDescending(Func<T, object> f); IEnumerable<T> ThenBy(Func<T, object> f);
  IEnumerable<T> Skip(int n); IEnumerable<T> Take(int n); IEnumerable<T> Distinct(); IEnumerable<T> Reverse();
  IEnumerable<T> Concat(object more); IEnumerable<T> AsEnumerable();
  IEnumerable<R> Select<R>(Func<T, R> f); IEnumerable<R> SelectMany<R>(Func<T, IEnumerable<R>> f);
  IEnumerable<R> OfType<R>(); IEnumerable<R> Cast<R>(); List<T> ToList(); T[] ToArray();
  Dictionary<K, T> ToDictionary<K>(Func<T, K> key); Dictionary<K, V> ToDictionary<K, V>(Func<T, K> key, Func<T, V> value);
}
class IEnumerator<T> { T Current; }
class IReadOnlyCollection<T> : IEnumerable<T> {} class ICollection<T> : IEnumerable<T> {}
class IQueryable<T> : IEnumerable<T> {} class IAsyncEnumerable<T> : IEnumerable<T> {}
class IReadOnlyList<T> : IReadOnlyCollection<T> { T this[int i] { get; } }
class IList<T> : ICollection<T>, IReadOnlyList<T> {}
class ReadOnlySpan<T> { T Item; T this[int i] { get; } } class Span<T> : ReadOnlySpan<T> {}
class Array<T> : IList<T>, Span<T> { int Length; Span<T> AsSpan(params int[] range); }
class Untyped<T> : Array<T> {}
class Array { static T[] Empty<T>(); }
class Enumerable { static IEnumerable<T> Empty<T>(); static IEnumerable<int> Range(int a, int b); }
class List<T> : IList<T> { void Add(T item); void ForEach(Action<T> f); T Find(Func<T, bool> f); }
class HashSet<T> : ICollection<T> {} class ISet<T> : ICollection<T> {} class ImmutableArray<T> : IList<T> {}
class Queue<T> : ICollection<T> { T Dequeue(); T Peek(); bool TryDequeue(T item); }
class Stack<T> : ICollection<T> { T Pop(); T Peek(); } class ConcurrentQueue<T> : Queue<T> {}
class KeyValuePair<K, V> { KeyValuePair(K key, V value) {} K Key; V Value; }
class IReadOnlyDictionary<K, V> : IEnumerable<KeyValuePair<K, V>> {
  V this[K key] { get; } IEnumerable<K> Keys; IEnumerable<V> Values; bool TryGetValue(K key, V value);
  V GetValueOrDefault(K key); V GetOrAdd(K key, Func<K, V> f);
}
class IDictionary<K, V> : IReadOnlyDictionary<K, V> {} class Dictionary<K, V> : IDictionary<K, V> {}
class ConcurrentDictionary<K, V> : IDictionary<K, V> {}
class Task { static Task<T> FromResult<T>(T value); static Task<T> Run<T>(Func<T> f); }
class Task<T> : Task { T Result; Task<T> ConfigureAwait(bool b); Task<T> GetAwaiter(); T GetResult(); }
class ValueTask<T> : Task<T> {}
class Lazy<T> { T Value; } class AsyncLocal<T> { T Value; } class ThreadLocal<T> { T Value; } class IOptions<T> { T Value; }
class IServiceProvider { T GetService<T>(); T GetRequiredService<T>(); }
class Assert { static T IsType<T>(object value); static T Throws<T>(Action f); static T Single<T>(IEnumerable<T> items); }
`;
