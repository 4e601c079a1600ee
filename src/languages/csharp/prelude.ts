/** `Action` and `Func`, for each number of parameters that .NET has them for. */
const DELEGATES = Array.from({ length: 17 }, (_, count) => {
  const types = Array.from({ length: count }, (_, i) => `T${i}`);
  const parameters = types.map((type, i) => `${type} p${i}`);
  return `delegate void Action${count ? `<${types}>` : ""}(${parameters});
    delegate R Func<${[...types, "R"]}>(${parameters});`;
}).join("\n");

const SERVICE_REGISTRATIONS = ["AddSingleton", "AddScoped", "AddTransient"].map((name) =>
  `IServiceCollection ${name}<T, U>(); IServiceCollection ${name}<T>(Func<IServiceProvider, T> make = null);`
).join("\n");

/**
 * What .NET's types do with the values that they hold. A primitive is a type named with `_`, whose
 * bases are what it converts to. `Item` is what a collection yields, and `Unwrapped` what `??` does.
 * `Untyped` is a collection expression and `Async` what an async lambda returns. Common methods are
 * listed even where their result tells nothing, because they hide extension methods of their name.
 */
export const PRELUDE = `
using Byte = _byte; using Int16 = _short; using Int32 = _int; using Int64 = _long; using UInt32 = _uint;
using UInt64 = _ulong; using Single = _float; using Double = _double; using Decimal = _decimal;
using Boolean = _bool; using Char = _char;
class Object {
  string ToString(); bool Equals(params object[] others); int GetHashCode(); Type GetType();
  bool ReferenceEquals(object a, object b);
}
class _byte : _short, _ushort { static byte MaxValue, MinValue; } class _sbyte : _short { static sbyte MaxValue, MinValue; }
class _short : _int { static short MaxValue, MinValue; } class _ushort : _int, _uint { static ushort MaxValue, MinValue; }
class _int : _long { static int MaxValue, MinValue; } class _uint : _long, _ulong { static uint MaxValue, MinValue; }
class _long : _float, _decimal { static long MaxValue, MinValue; } class _ulong : _float, _decimal { static ulong MaxValue, MinValue; }
class _float : _double { static float MaxValue, MinValue; } class _char : _int { static char MaxValue, MinValue; }
class _double { static double MaxValue, MinValue; string ToString(params object[] format); }
class _decimal { static decimal MaxValue, MinValue; string ToString(params object[] format); } class _bool {}
class Nullable<T> { T Value, Unwrapped; bool HasValue; T GetValueOrDefault(); static implicit operator Nullable<T>(T value) => null; }
class Enum { bool HasFlag(object flag); static T Parse<T>(params object[] args); static T[] GetValues<T>(); }
class Type : MemberInfo {} class MemberInfo { string Name; }
struct Guid { static Guid Empty; static Guid NewGuid(); static Guid Parse(string text); string ToString(params object[] format); }
struct CancellationToken { static CancellationToken None; bool IsCancellationRequested; }
class CancellationTokenSource { CancellationToken Token; void Cancel(); Task CancelAsync(); }
struct TimeSpan {
  static TimeSpan Zero, MaxValue, MinValue; long Ticks; double TotalSeconds, TotalMilliseconds;
  static TimeSpan FromTicks(long n); static TimeSpan FromMilliseconds(double n); static TimeSpan FromSeconds(double n);
  static TimeSpan FromMinutes(double n); static TimeSpan FromHours(double n); static TimeSpan FromDays(double n);
}
struct DateTime { static DateTime Now, UtcNow, Today; long Ticks; string ToString(params object[] format); }
struct DateTimeOffset {
  static DateTimeOffset Now, UtcNow; long Ticks; string ToString(params object[] format);
  static implicit operator DateTimeOffset(DateTime value) => null;
}
class Math { static T Abs<T>(T a); static T Min<T>(T a, T b); static T Max<T>(T a, T b); }
class IFormatProvider {}
class CultureInfo : IFormatProvider { static CultureInfo CurrentCulture, InvariantCulture; static CultureInfo GetCultureInfo(object name); }
class Console { static TextWriter Out, Error; }
class Environment { static string NewLine; }
class String : IEnumerable<char> {
  int Length; char this[int i] { get; } static string Empty; static implicit operator ReadOnlySpan<char>(string text) => null;
  static string Format(params object[] args); static string Join(params object[] args);
  static string Concat(params object[] args); string Substring(params int[] range);
  string Trim(params char[] marks); string TrimStart(params char[] marks); string TrimEnd(params char[] marks);
  string Replace(object a, object b, params object[] how); string[] Split(params object[] args);
  string ToLower(); string ToUpper(); string ToLowerInvariant(); string ToUpperInvariant();
  bool Contains(object part, params object[] how); bool StartsWith(object part, params object[] how);
  bool EndsWith(object part, params object[] how); int IndexOf(object part, params object[] how);
  static bool IsNullOrEmpty(string text); static bool IsNullOrWhiteSpace(string text); ReadOnlySpan<char> AsSpan(params int[] range);
}
class StringBuilder { StringBuilder Append(object value); StringBuilder AppendLine(string text = ""); int Length; }
class Exception { string Message; Exception InnerException; }
class ArgumentException : Exception {} class ArgumentNullException : ArgumentException {}
class InvalidOperationException : Exception {} class NotSupportedException : Exception {}
class NotImplementedException : Exception {} class AggregateException : Exception {}
class TextWriter {} class StringWriter : TextWriter { StringBuilder GetStringBuilder(); } class StreamWriter : TextWriter {}

${DELEGATES}
delegate bool Predicate<A>(A a); delegate int Comparison<A>(A a, A b); delegate void EventHandler<A>(object sender, A a);
class Expression {} class LambdaExpression : Expression { Expression Body; } class Expression<T> : LambdaExpression { T Compile(); }

class IEnumerable { object Item; }
class IEnumerable<T> : IEnumerable {
  T Item; IEnumerator<T> GetEnumerator();
  T First(params Func<T, bool>[] f); T FirstOrDefault(params Func<T, bool>[] f); T ElementAt(int i);
  T Last(params Func<T, bool>[] f); T LastOrDefault(params Func<T, bool>[] f);
  T Single(params Func<T, bool>[] f); T SingleOrDefault(params Func<T, bool>[] f);
  bool Any(params Func<T, bool>[] f); bool All(Func<T, bool> f); int Count(params Func<T, bool>[] f);
  T Min(); T Max(); R Min<R>(Func<T, R> f); R Max<R>(Func<T, R> f); R Sum<R>(Func<T, R> f); double Average<R>(Func<T, R> f);
  T MinBy<K>(Func<T, K> f); T MaxBy<K>(Func<T, K> f); T Aggregate(Func<T, T, T> f); R Aggregate<R>(R seed, Func<R, T, R> f);
  IEnumerable<T> Where(Func<T, bool> f); IEnumerable<T> Where(Func<T, int, bool> f);
  IEnumerable<T> OrderBy<K>(Func<T, K> f, object order = null); IEnumerable<T> OrderByDescending<K>(Func<T, K> f, object order = null);
  IEnumerable<T> ThenBy<K>(Func<T, K> f, object order = null); IEnumerable<T> ThenByDescending<K>(Func<T, K> f, object order = null);
  IEnumerable<T> Skip(int n); IEnumerable<T> Take(int n); IEnumerable<T> Reverse();
  IEnumerable<T> SkipWhile(Func<T, bool> f); IEnumerable<T> TakeWhile(Func<T, bool> f);
  IEnumerable<T> Distinct(object equality = null); IEnumerable<T> DistinctBy<K>(Func<T, K> f);
  IEnumerable<T> Concat(IEnumerable<T> more); IEnumerable<T> Union(IEnumerable<T> more);
  IEnumerable<T> Except(IEnumerable<T> more); IEnumerable<T> Intersect(IEnumerable<T> more);
  IEnumerable<T> Append(T item); IEnumerable<T> Prepend(T item); IEnumerable<T> AsEnumerable(); IQueryable<T> AsQueryable();
  IEnumerable<R> Select<R>(Func<T, R> f); IEnumerable<R> Select<R>(Func<T, int, R> f);
  IEnumerable<R> SelectMany<R>(Func<T, IEnumerable<R>> f); IEnumerable<(T, U)> Zip<U>(IEnumerable<U> other);
  IEnumerable<IGrouping<K, T>> GroupBy<K>(Func<T, K> key, object equality = null);
  IEnumerable<R> OfType<R>(); IEnumerable<R> Cast<R>(); List<T> ToList(); T[] ToArray(); HashSet<T> ToHashSet();
  ImmutableArray<T> ToImmutableArray(); ImmutableList<T> ToImmutableList();
  Dictionary<K, T> ToDictionary<K>(Func<T, K> key); Dictionary<K, V> ToDictionary<K, V>(Func<T, K> key, Func<T, V> value);
}
class IQueryable<T> : IEnumerable<T> {
  IQueryable<T> Where(Func<T, bool> f); IQueryable<R> Select<R>(Func<T, R> f); IQueryable<T> Skip(int n); IQueryable<T> Take(int n);
  IQueryable<T> OrderBy<K>(Func<T, K> f); IQueryable<T> OrderByDescending<K>(Func<T, K> f);
  IQueryable<T> Include<R>(Func<T, R> f); IQueryable<T> AsNoTracking(); Task<List<T>> ToListAsync(object token = null);
  Task<T> FirstAsync(Func<T, bool> f = null, object token = null); Task<T> FirstOrDefaultAsync(Func<T, bool> f = null, object token = null);
  Task<T> SingleAsync(Func<T, bool> f = null, object token = null); Task<T> SingleOrDefaultAsync(Func<T, bool> f = null, object token = null);
}
class DbSet<T> : IQueryable<T> { T Find(params object[] keys); Task<T> FindAsync(params object[] keys); }
class IEnumerator<T> { T Current; } class IGrouping<K, T> : IEnumerable<T> { K Key; } class IAsyncEnumerable<T> : IEnumerable<T> {}
class IReadOnlyCollection<T> : IEnumerable<T> { int Count; }
class ICollection<T> : IEnumerable<T> { int Count; void Add(T item); bool Remove(T item); bool Contains(T item); void Clear(); }
class IReadOnlyList<T> : IReadOnlyCollection<T> { T this[int i] { get; } }
class IList<T> : ICollection<T>, IReadOnlyList<T> { int IndexOf(T item); void Insert(int i, T item); }
class ReadOnlySpan<T> { T Item; T this[int i] { get; } int Length; ReadOnlySpan<T> Slice(params int[] range); T[] ToArray(); }
class Span<T> : ReadOnlySpan<T> { Span<T> Slice(params int[] range); }
class Array { static T[] Empty<T>(); }
class Array<T> : Array, IList<T>, Span<T> { int Length; Span<T> AsSpan(params int[] range); }
class Untyped<T> : Array<T>, List<T>, HashSet<T>, ImmutableArray<T> {}
class Enumerable {
  static IEnumerable<T> Empty<T>(); static IEnumerable<int> Range(int a, int b); static IEnumerable<T> Repeat<T>(T item, int n);
}
class List<T> : IList<T> {
  void AddRange(IEnumerable<T> items); void ForEach(Action<T> f); T Find(Predicate<T> f); List<T> FindAll(Predicate<T> f);
  int FindIndex(Predicate<T> f); bool Exists(Predicate<T> f); int RemoveAll(Predicate<T> f); void Sort(Comparison<T> f = null);
  ReadOnlyCollection<T> AsReadOnly();
}
class Collection<T> : IList<T> {} class ReadOnlyCollection<T> : IList<T> {} class ObservableCollection<T> : Collection<T> {}
class ISet<T> : ICollection<T> {} class IReadOnlySet<T> : IReadOnlyCollection<T> {} class HashSet<T> : ISet<T>, IReadOnlySet<T> {}
class SortedSet<T> : ISet<T> {} class LinkedList<T> : ICollection<T> {} class ConcurrentBag<T> : ICollection<T> {}
class ImmutableArray<T> : IList<T> {} class ImmutableList<T> : IList<T> {}
class Queue<T> : IReadOnlyCollection<T> { void Enqueue(T item); T Dequeue(); T Peek(); bool TryDequeue(T item); bool TryPeek(T item); }
class Stack<T> : IReadOnlyCollection<T> { void Push(T item); T Pop(); T Peek(); bool TryPop(T item); bool TryPeek(T item); }
class ConcurrentQueue<T> : Queue<T> {}
class KeyValuePair<K, V> { KeyValuePair(K key, V value) {} K Key, Item1; V Value, Item2; }
class IReadOnlyDictionary<K, V> : IReadOnlyCollection<KeyValuePair<K, V>> {
  V this[K key] { get; } IEnumerable<K> Keys; IEnumerable<V> Values; bool TryGetValue(K key, V value);
  V GetValueOrDefault(K key); bool ContainsKey(K key);
}
class IDictionary<K, V> : IReadOnlyDictionary<K, V> { void Add(K key, V value); bool Remove(K key, V value = null); }
class Dictionary<K, V> : IDictionary<K, V> { bool TryAdd(K key, V value); } class SortedDictionary<K, V> : IDictionary<K, V> {}
class ImmutableDictionary<K, V> : IDictionary<K, V> {} class FrozenDictionary<K, V> : IDictionary<K, V> {}
class ConcurrentDictionary<K, V> : IDictionary<K, V> { V GetOrAdd(K key, Func<K, V> f); bool TryRemove(K key, V value); }

class Task {
  Task ConfigureAwait(bool b); TaskAwaiter GetAwaiter(); static Task Delay(params object[] args);
  static Task CompletedTask; static Task<T> FromResult<T>(T value); static Task<T[]> WhenAll<T>(IEnumerable<Task<T>> tasks);
  static Task<T> Run<T>(Func<T> f, object token = null); static Task<T> Run<T>(Func<Task<T>> f, object token = null);
}
class Task<T> : Task { T Result; Task<T> ConfigureAwait(bool b); TaskAwaiter<T> GetAwaiter(); }
class TaskAwaiter { void GetResult(); } class TaskAwaiter<T> { T GetResult(); } class TaskCompletionSource<T> { Task<T> Task; }
struct ValueTask { ValueTask ConfigureAwait(bool b); TaskAwaiter GetAwaiter(); Task AsTask(); }
struct ValueTask<T> { T Result; ValueTask<T> ConfigureAwait(bool b); TaskAwaiter<T> GetAwaiter(); Task<T> AsTask(); }
class Async<T> : Task<T>, ValueTask<T>, Task, ValueTask {}
class Lazy<T> { T Value; } class AsyncLocal<T> { T Value; } class ThreadLocal<T> { T Value; }
class IOptions<T> { T Value; } class IOptionsSnapshot<T> : IOptions<T> {} class IOptionsMonitor<T> { T CurrentValue; }
class IServiceProvider { T GetService<T>(); T GetRequiredService<T>(); IEnumerable<T> GetServices<T>(); }
class ServiceProvider : IServiceProvider {} class IServiceScope { IServiceProvider ServiceProvider; }
class WebApplication : IApplicationBuilder, IEndpointRouteBuilder {
  static WebApplicationBuilder CreateBuilder(params object[] args); IServiceProvider Services;
}
class WebApplicationBuilder : IHostApplicationBuilder { WebApplication Build(); }
class IHostApplicationBuilder { IServiceCollection Services; ConfigurationManager Configuration; } class IEndpointRouteBuilder {}
class IConfiguration {} class IConfigurationRoot : IConfiguration {} class IConfigurationSection : IConfiguration {}
class IConfigurationBuilder { IConfigurationRoot Build(); } class ConfigurationBuilder : IConfigurationBuilder {}
class ConfigurationManager : IConfigurationRoot, IConfigurationBuilder {}
class HttpContext { HttpRequest Request; IServiceProvider RequestServices; } class DefaultHttpContext : HttpContext {} class HttpRequest {}
class IApplicationBuilder { IServiceProvider ApplicationServices; }
class IServiceCollection {
  ServiceProvider BuildServiceProvider(params object[] options); IServiceCollection Configure<T>(Action<T> f);
  ${SERVICE_REGISTRATIONS}
}
class ServiceCollection : IServiceCollection {}
class Activator { static T CreateInstance<T>(); } class JsonSerializer { static T Deserialize<T>(params object[] args); }
class Mock<T> { T Object; object Setup(Action<T> f); void Verify(Action<T> f, params object[] times); }
class Substitute { static T For<T>(params object[] args); }
class Assert { static T IsType<T>(object value); static T Throws<T>(Action f); static T Single<T>(IEnumerable<T> items); }
`;
