/** What Ruby's core classes do with the values that they hold. */

/** By the name of a core class or module: the prelude class that stands for it. */
export const CORE_CLASSES: ReadonlyMap<string, string> = new Map([
  ...["Object", "String", "Symbol", "Integer", "Regexp", "Array", "Hash", "Proc"]
    .map((name): [string, string] => [name, name]),
  ["Kernel", "Object"],
  ["Numeric", "Integer"],
]);

/** These are declared as functions, so that a top-level method of the same name hides them. */
const KERNEL_FUNCTIONS = `raise fail puts print p pp warn format sprintf printf require load loop
  sleep rand exit abort system lambda proc binding caller at_exit trap __method__ __dir__`;

/** Declares methods that share one signature. */
function methods(names: string, signature = "()", modifier = ""): string {
  return names.trim().split(/\s+/).map((name) => `${modifier} "${name}"${signature};`).join(" ");
}

/** Ruby has no way to spell types, so its prelude is written in TypeScript. */
export const PRELUDE = `
class Object {
  ${methods("dup clone freeze itself presence", "(): this")}
  ${methods("to_s inspect", "(): String")}
  tap<S extends this>(block: (value: S) => any): this;
  ${methods("then yield_self", "<S extends this, R>(block: (value: S) => R): R")}
  ${
  methods(`nil? is_a? kind_of? instance_of? respond_to? frozen? equal? eql? hash object_id send
    public_send __send__ extend method singleton_class instance_variable_get instance_variable_set
    instance_variable_defined? instance_eval instance_exec class_eval define_method const_get
    const_set const_defined? private_constant private_class_method const_missing ancestors superclass instance_methods
    method_defined? remove_method undef_method remove_const define_singleton_method catch throw enum_for to_enum block_given?`)
}
}
${KERNEL_FUNCTIONS.split(/\s+/).map((name) => `declare function ${name}();`).join(" ")}
class String {
  ${methods("split lines chars", "(): Array<String>")}
  ${methods("+ % * strip chomp downcase upcase sub gsub tr", "(): String")}
}
class Integer {}
class Symbol {}
class Regexp {}
class Proc<T> {}
class Struct { ${methods("[] to_a to_h")} with(): this; }
class Hash<T> { constructor(); }
class Array<T> {
  constructor();
  ${
  methods(
    `each each_with_index reverse_each select filter reject sort_by take_while drop_while
    uniq select! reject! delete_if keep_if reverse compact sort take drop to_a`,
    "(block: (item: T) => any): this",
  )
}
  ${methods("first last sample find detect min max min_by max_by", "(block: (item: T) => any): T")}
  ${
  methods(
    "any? all? none? one? count sum flat_map group_by partition to_h index",
    "(block: (item: T) => any)",
  )
}
  ${methods("map collect filter_map", "<R>(block: (item: T) => R): Array<R>")}
  ${methods("inject reduce", "(start: any, block: (memo: any, item: T) => any)")}
  each_with_object<M>(memo: M, block: (item: T, memo: M) => any): M;
  join(): String;
  ${methods("[] at fetch pop shift", "(): T")}
  ${methods("- &", "(): this")}
}
class Set<T> { constructor(); }
class Queue<T> { constructor(); }
class ExampleGroup {
  ${
  methods(`it specify before after around expect is_expected allow receive double eq be be_a be_nil
    raise_error it_behaves_like include_context include_examples assert assert_equal assert_nil
    assert_match assert_raises assert_includes refute`)
}
}
class RecordQueries {
  ${
  methods(
    "find find_by find_by! first! create create! find_or_create_by find_or_create_by! find_or_initialize_by",
    "(): this",
  )
}
  ${
  methods(
    "all where order includes joins left_joins preload limit offset distinct or unscoped",
    "(): this",
    "static",
  )
}
  ${methods("each find_each", "<S extends this>(block: (item: S) => any)")}
  ${methods("first last", "(): this")}
  to_a(): Array<this>;
  map<S extends this, R>(block: (item: S) => R): Array<R>;
}
`;
