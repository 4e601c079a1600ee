/** Go's predeclared types, and what the standard library's generics do with their arguments. */
const BASIC_TYPES = `any bool string int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64
  uintptr float32 float64 complex64 complex128`.split(/\s+/);

/** The prelude's type for each predeclared name. */
export const PREDECLARED: ReadonlyMap<string, string> = new Map([
  ...BASIC_TYPES.map((name) => [name, name] as const),
  ["byte", "uint8"],
  ["rune", "int32"],
]);

/** The members that hold the first and the second value of a `range`. */
export const KEY = "_key";
export const ITEM = "_item";

export const PRELUDE = `
${BASIC_TYPES.map((name) => `type ${name} struct {}`).join("\n")}
type byte = uint8
type rune = int32
type error interface { Error() string }
type table[K any, V any] struct { _key K; _item V }
type slice[T any] struct { table[int, T] }
type channel[T any] struct { table[T, T] }
func append[T any](list T, items ...any) T
func min[T any](values ...T) T
func max[T any](values ...T) T
func len(value any) int
func panic(value any)

type Seq[T any] struct { table[T, T] }
type Seq2[K any, V any] struct { table[K, V] }
func All[K, V any](items table[K, V]) Seq2[K, V]
func Backward[K, V any](items table[K, V]) Seq2[K, V]
func Keys[K, V any](items table[K, V]) Seq[K]
func Values[K, V any](items table[K, V]) Seq[V]
func Collect[K, V any](items table[K, V]) table[K, V]
func Sorted[T any](items Seq[T]) []T
func SortedFunc[T any](items Seq[T], compare any) []T
func MinFunc[T any](items []T, compare any) T
func MaxFunc[T any](items []T, compare any) T
func Clone[T any](items T) T
func CompactFunc[T any](items T, equal any) T
func DeleteFunc[T any](items T, test any) T

type Pointer[T any] struct {}
func (p Pointer[T]) Load() T
func (p Pointer[T]) Swap(value T) T
func OnceValue[T any](f T) T
func OnceValues[T any](f T) T

type Stringer interface { String() string }
type Reader interface { Read([]byte) (int, error) }
type Writer interface { Write([]byte) (int, error) }
type Closer interface { Close() error }
type Seeker interface { Seek(int64, int) (int64, error) }
type ReadSeeker interface { Reader; Seeker }
type Locker interface { Lock(); Unlock() }
type Mutex struct { Locker }
type RWMutex interface { Locker; RLock(); RUnlock() }
type ReadCloser interface { Reader; Closer }
type WriteCloser interface { Writer; Closer }
type ReadWriter interface { Reader; Writer }
type ReadWriteCloser interface { Reader; Writer; Closer }
`;
