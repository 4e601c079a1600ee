/** What Rust's standard types do with the values that they hold. */
export const PRELUDE = `
trait Any {
    fn clone(&self) -> Self; fn to_owned(&self) -> Self; fn default() -> Self;
    fn borrow(&self) -> Self; fn borrow_mut(&self) -> Self; fn deref(&self) -> Self;
    fn deref_mut(&self) -> Self; fn as_ref(&self) -> Self; fn as_mut(&self) -> Self;
    fn by_ref(&self) -> Self; fn project(self) -> Self;
    fn from(value: _) -> Self; fn to_string(&self) -> String;
    fn into(self) -> _; fn try_into(self) -> _; fn eq(&self); fn cmp(&self); fn fmt(&self);
}
struct Number; struct String;
impl String { fn parse<F>(self) -> Result<F>; fn as_str(self) -> Self; fn trim(self) -> Self; }
struct pointer<T> { pointee: T }
impl<T> pointer<T> {
    type Target = T;
    fn as_ref(self) -> Option<T>; fn as_mut(self) -> Option<T>; fn read(self) -> T; fn write(self);
    fn add(self) -> Self; fn sub(self) -> Self; fn offset(self) -> Self; fn is_null(self) -> Number;
    fn cast<U>(self) -> pointer<U>; fn cast_mut(self) -> Self; fn cast_const(self) -> Self;
}
struct Receiver<T>;
impl<T> Receiver<T> {
    type Item = T;
    fn recv(self) -> Result<T>; fn try_recv(self) -> Result<T>; fn iter(self) -> Iterator<T>;
}
enum Option<T> { Some(T), None }
impl<T> Option<T> {
    type Item = T;
    fn unwrap(self) -> T; fn expect(self) -> T; fn unwrap_or(self) -> T; fn unwrap_unchecked(self) -> T;
    fn unwrap_or_else(self) -> T; fn unwrap_or_default(self) -> T; fn insert(self) -> T;
    fn get_or_insert_with(self) -> T; fn get_or_insert(self) -> T;
    fn as_ref(self) -> Self; fn as_mut(self) -> Self; fn take(self) -> Self; fn replace(self) -> Self;
    fn as_deref(self) -> Self; fn as_deref_mut(self) -> Self; fn as_pin_mut(self) -> Self;
    fn cloned(self) -> Self; fn copied(self) -> Self; fn or(self) -> Self; fn or_else(self) -> Self;
    fn filter(self, f: fn(T)) -> Self; fn is_some_and(self, f: fn(T)) -> Number;
    fn map<R>(self, f: fn(T) -> R) -> Option<R>; fn and_then<R>(self, f: fn(T) -> R) -> R;
    fn map_or<R>(self, other: R, f: fn(T) -> R) -> R; fn map_or_else<R>(self, other: _, f: fn(T) -> R) -> R;
    fn ok_or(self) -> Result<T>; fn ok_or_else(self) -> Result<T>; fn context(self) -> Result<T>;
    fn iter(self) -> Iterator<T>; fn into_iter(self) -> Iterator<T>; fn flatten(self) -> T;
    fn is_none_or(self, f: fn(T)) -> Number; fn inspect(self, f: fn(T)) -> Self;
    fn zip<U>(self, other: Option<U>) -> Option<(T, U)>; fn with_context(self) -> Result<T>;
}
enum Result<T, E> { Ok(T), Err(E) }
impl<T, E> Result<T, E> {
    type Item = T;
    fn is_ok_and(self, f: fn(T)) -> Number; fn inspect_err(self, f: fn(E)) -> Self;
    fn unwrap(self) -> T; fn expect(self) -> T; fn unwrap_or(self) -> T; fn unwrap_or_default(self) -> T;
    fn unwrap_or_else(self, f: fn(E)) -> T; fn unwrap_err(self) -> E; fn expect_err(self) -> E;
    fn ok(self) -> Option<T>; fn err(self) -> Option<E>; fn as_ref(self) -> Self; fn as_mut(self) -> Self;
    fn or_else(self, f: fn(E)) -> Self; fn context(self) -> Self; fn with_context(self) -> Self;
    fn map<R>(self, f: fn(T) -> R) -> Result<R, E>; fn map_err<R>(self, f: fn(E) -> R) -> Result<T, R>;
    fn and_then<R>(self, f: fn(T) -> R) -> R;
}
enum Poll<T> { Ready(T), Pending }
impl<T> Poll<T> { fn map<R>(self, f: fn(T) -> R) -> Poll<R>; }
fn Some<T>(value: T) -> Option<T>; fn Ok<T>(value: T) -> Result<T>; fn Err<E>(error: E) -> Result<_, E>;
fn drop(value: _); fn replace<T>(place: T, value: T) -> T; fn take<T>(place: T) -> T;
trait Future<T> { type Output = T; fn poll(self) -> Poll<T>; }
trait Into<T> { fn into(self) -> T; }
trait AsRef<T> { fn as_ref(self) -> T; }
trait Iterator<T> {
    type Item = T;
    fn next(self) -> Option<T>; fn next_back(self) -> Option<T>; fn last(self) -> Option<T>;
    fn nth(self) -> Option<T>; fn peek(self) -> Option<T>; fn min(self) -> Option<T>; fn max(self) -> Option<T>;
    fn find(self, f: fn(T)) -> Option<T>; fn max_by_key(self, f: fn(T)) -> Option<T>;
    fn min_by_key(self, f: fn(T)) -> Option<T>; fn position(self, f: fn(T)) -> Option<Number>;
    fn any(self, f: fn(T)) -> Number; fn all(self, f: fn(T)) -> Number; fn for_each(self, f: fn(T));
    fn filter(self, f: fn(T)) -> Iterator<T>; fn take_while(self, f: fn(T)) -> Iterator<T>;
    fn skip_while(self, f: fn(T)) -> Iterator<T>; fn into_iter(self) -> Iterator<T>;
    fn rev(self) -> Iterator<T>; fn skip(self) -> Iterator<T>; fn take(self) -> Iterator<T>;
    fn chain(self) -> Iterator<T>; fn cloned(self) -> Iterator<T>; fn copied(self) -> Iterator<T>;
    fn peekable(self) -> Iterator<T>; fn enumerate(self) -> Iterator<(Number, T)>;
    fn zip<U>(self, other: Iterator<U>) -> Iterator<(T, U)>;
    fn map<R>(self, f: fn(T) -> R) -> Iterator<R>;
    fn filter_map<R>(self, f: fn(T) -> Option<R>) -> Iterator<R>;
    fn flat_map<R>(self, f: fn(T) -> Iterator<R>) -> Iterator<R>;
    fn find_map<R>(self, f: fn(T) -> R) -> R;
    fn fold<R>(self, first: R, f: fn(R, T) -> R) -> R;
    fn max_by(self, f: fn(T, T)) -> Option<T>; fn min_by(self, f: fn(T, T)) -> Option<T>;
    fn try_for_each(self, f: fn(T)); fn inspect(self, f: fn(T)) -> Iterator<T>;
    fn step_by(self) -> Iterator<T>; fn flatten(self) -> Iterator<T::Item>;
    fn collect(self) -> Vec<T>;
}
type IntoIterator<T> = Iterator<T>; type Peekable<T> = T; type Iter<T> = Iterator<T>;
struct slice<T>;
impl<T> slice<T> {
    type Item = T; type Output = T;
    fn iter(self) -> Iterator<T>; fn iter_mut(self) -> Iterator<T>; fn into_iter(self) -> Iterator<T>;
    fn drain(self) -> Iterator<T>; fn get(self) -> Option<T>; fn get_mut(self) -> Option<T>;
    fn first(self) -> Option<T>; fn last(self) -> Option<T>; fn last_mut(self) -> Option<T>;
    fn pop(self) -> Option<T>; fn pop_front(self) -> Option<T>; fn pop_back(self) -> Option<T>;
    fn front(self) -> Option<T>; fn back(self) -> Option<T>; fn remove(self) -> T; fn swap_remove(self) -> T;
    fn retain(self, f: fn(T)); fn sort_by(self, f: fn(T, T)); fn sort_by_key(self, f: fn(T));
    fn windows(self) -> Iterator<Self>; fn chunks(self) -> Iterator<Self>; fn first_mut(self) -> Option<T>;
    fn split_first(self) -> Option<(T, Self)>; fn split_last(self) -> Option<(T, Self)>;
    fn split_at(self) -> (Self, Self); fn retain_mut(self, f: fn(T)); fn partition_point(self, f: fn(T));
    fn sort_unstable_by(self, f: fn(T, T)); fn sort_unstable_by_key(self, f: fn(T));
    fn binary_search_by(self, f: fn(T)); fn binary_search_by_key(self, key: _, f: fn(T));
    fn to_vec(self) -> Vec<T>; fn as_slice(self) -> Self; fn into_boxed_slice(self) -> Self;
}
struct Vec<T>;
impl<T> Vec<T> { type Target = slice<T>; fn new() -> Vec<_>; fn with_capacity() -> Vec<_>; }
type VecDeque<T> = Vec<T>; type HashSet<T> = Vec<T>; type BTreeSet<T> = Vec<T>; type BinaryHeap<T> = Vec<T>;
struct HashMap<K, V>;
impl<K, V> HashMap<K, V> {
    type Item = (K, V); type Output = V;
    fn get(self) -> Option<V>; fn get_mut(self) -> Option<V>; fn remove(self) -> Option<V>;
    fn entry(self) -> MapEntry<V>; fn keys(self) -> Iterator<K>; fn values(self) -> Iterator<V>;
    fn values_mut(self) -> Iterator<V>; fn iter(self) -> Iterator<(K, V)>; fn iter_mut(self) -> Iterator<(K, V)>;
    fn into_values(self) -> Iterator<V>; fn retain(self, f: fn(K, V));
    fn into_iter(self) -> Iterator<(K, V)>; fn drain(self) -> Iterator<(K, V)>;
}
type BTreeMap<K, V> = HashMap<K, V>; type IndexMap<K, V> = HashMap<K, V>; type FxHashMap<K, V> = HashMap<K, V>;
struct MapEntry<V>;
impl<V> MapEntry<V> { fn or_default(self) -> V; fn or_insert(self) -> V; fn or_insert_with(self) -> V; }
struct Box<T>;
impl<T> Box<T> {
    type Target = T;
    fn new(value: T) -> Box<T>; fn pin(value: T) -> Pin<T>; fn from_raw(value: T) -> Box<T>;
    fn into_raw(value: Box<T>) -> T; fn leak(value: Box<T>) -> T; fn as_ref(self) -> T; fn as_mut(self) -> T;
}
struct Arc<T>;
impl<T> Arc<T> {
    type Target = T;
    fn new(value: T) -> Arc<T>; fn clone(&self) -> Arc<T>; fn as_ref(self) -> T;
    fn downgrade(value: Arc<T>) -> Weak<T>; fn from_raw(value: T) -> Arc<T>; fn into_raw(value: Arc<T>) -> T;
}
type Rc<T> = Arc<T>;
struct Weak<T>;
impl<T> Weak<T> { fn upgrade(self) -> Option<Arc<T>>; }
struct Pin<T>;
impl<T> Pin<T> {
    type Target = T;
    fn new(value: T) -> Pin<T>; fn new_unchecked(value: T) -> Pin<T>; fn as_mut(self) -> Self;
    fn as_ref(self) -> Self; fn get_mut(self) -> T; fn get_ref(self) -> T; fn get_unchecked_mut(self) -> T;
    fn into_inner(pin: Pin<T>) -> T; fn set(self);
}
struct Guard<T>;
impl<T> Guard<T> {
    type Target = T;
    fn new(value: T) -> Guard<T>;
}
type MutexGuard<T> = Guard<T>; type RwLockReadGuard<T> = Guard<T>; type RwLockWriteGuard<T> = Guard<T>;
type Ref<T> = Guard<T>; type RefMut<T> = Guard<T>; type ManuallyDrop<T> = Guard<T>; type Cow<T> = Guard<T>;
type Lazy<T> = Guard<T>; type LazyLock<T> = Guard<T>; type AssertUnwindSafe<T> = Guard<T>;
enum Locked<T> { Ok(Guard<T>) }
impl<T> Locked<T> {
    type Target = T; type Output = Guard<T>;
    fn unwrap(self) -> Guard<T>; fn expect(self) -> Guard<T>; fn unwrap_or_else(self) -> Guard<T>;
}
struct Mutex<T>;
impl<T> Mutex<T> {
    fn new(value: T) -> Mutex<T>; fn lock(self) -> Locked<T>; fn try_lock(self) -> Locked<T>;
    fn read(self) -> Locked<T>; fn write(self) -> Locked<T>; fn get_mut(self) -> Locked<T>;
}
type RwLock<T> = Mutex<T>;
struct Cell<T>;
impl<T> Cell<T> {
    fn new(value: T) -> Cell<T>; fn get(self) -> T; fn take(self) -> T; fn replace(self) -> T;
    fn borrow(self) -> Guard<T>; fn borrow_mut(self) -> Guard<T>; fn get_mut(self) -> T; fn into_inner(self) -> T;
}
type RefCell<T> = Cell<T>; type UnsafeCell<T> = Cell<T>;
struct OnceLock<T>;
impl<T> OnceLock<T> { fn get(self) -> Option<T>; fn get_or_init(self) -> T; }
type OnceCell<T> = OnceLock<T>;
struct NonNull<T>;
impl<T> NonNull<T> {
    fn new(value: T) -> Option<NonNull<T>>; fn new_unchecked(value: T) -> NonNull<T>; fn from(value: T) -> NonNull<T>;
    fn as_ref(self) -> T; fn as_mut(self) -> T; fn as_ptr(self) -> T; fn cast<U>(self) -> NonNull<U>;
}
struct AtomicPtr<T>;
impl<T> AtomicPtr<T> { fn load(self) -> T; fn swap(self) -> T; }
struct MaybeUninit<T>;
impl<T> MaybeUninit<T> { fn assume_init(self) -> T; fn as_ptr(self) -> T; fn as_mut_ptr(self) -> T; }
struct LocalKey<T>;
impl<T> LocalKey<T> {
    fn with<R>(self, f: fn(T) -> R) -> R; fn try_with<R>(self, f: fn(T) -> R) -> Result<R>;
}
`;
