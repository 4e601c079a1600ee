/**
 * Takes macros out of the parser's way. Their definitions are in other files, so each is judged by
 * where it stands: a word where the grammar has no room for one can only be a macro.
 */
import { Tokens } from "./tokens.ts";

const words = (list: string) => new Set(list.trim().split(/\s+/));

const TYPES = words("void bool char short int long float double signed unsigned auto");
const TAGS = words("struct class union enum");
const QUALIFIERS = words("const volatile restrict __restrict __restrict__");
const SPECIFIERS = words(`static extern inline virtual friend explicit constexpr consteval constinit
  typedef register mutable thread_local _Thread_local _Noreturn _Atomic typename`);
const STARTERS = words(`if for while do switch return try template namespace using public private
  protected static_assert`);
const OTHER_KEYWORDS = words(`else case default goto break continue sizeof new delete throw catch
  operator noexcept override final requires concept decltype typeof __typeof__ alignas _Alignas
  co_await co_return co_yield and or not xor bitand bitor asm __asm__ __asm __volatile__
  __attribute__ __extension__`);
const KEYWORDS = new Set([TYPES, TAGS, QUALIFIERS, SPECIFIERS, STARTERS, OTHER_KEYWORDS]
  .flatMap((set) => [...set]));

const MACRO = /^(_*[A-Z][A-Z\d_]{2,}|__[a-z]\w*|_[A-Z][a-z]\w*_|_Nullable|_Nonnull|_Pragma)$/;
/** Where a macro could as well be a type or a name, these words in it settle the matter. */
const ATTRIBUTE =
  /(API|EXPORT|CALL|INLINE|^_*FAR|^__[a-z]+)_*$|(^|_)(CONSTEXPR|CONSTEVAL|EXPLICIT|EXTERN|DEPRECATED|NODISCARD|NORETURN|NOEXCEPT|UNUSED|ATTR|ATTRIBUTE|RESTRICT|GUARDED|PACKED)(\d|_|$)/;
const LOOP = /(^|_)(for|each|foreach)(_|$)/i;
const NAMESPACE = /(^|_)(NAMESPACE|NS)(_|$)/;
const MARKER = /^Q_(OBJECT|GADGET)$|(^|_)(BEGIN|END)_([A-Z]+_)?(DECLS|EXTERN_C|EXPORT)/;
/** How far a type or a macro's arguments are followed. It keeps the whole pass linear. */
const MAX_LOOKAHEAD = 64;
/** Digits and most punctuation come before it, which spares them a regular expression. */
const CAPITAL_A = 65;

const isWord = (text: string) => text.charCodeAt(0) >= CAPITAL_A && /^[A-Za-z_][\w$]*$/.test(text);
const isName = (text: string) => isWord(text) && !KEYWORDS.has(text);
const isPointer = (text: string) => text === "*" || text === "&" || text === "&&";
const isString = (text: string) => text.length > 1 && text.endsWith('"');
/** A string that only another string can follow. */
const endsText = (text: string) => isString(text) && !/^"C(\+\+)?"$/.test(text);

export function repair(source: string): string {
  const tokens = new Tokens(source);
  const namespaces: number[] = [];
  let inTemplateHead = false;
  for (let token = 0; token < tokens.texts.length; token++) {
    const text = tokens.texts[token];
    if (text === "template") inTemplateHead = !repairInstantiation(tokens, token);
    else if (text === ";" || text === "{") inTemplateHead = false;
    else if (text === "*") repairMemberPointer(tokens, token);
    else if (!isWord(text)) continue;
    else if (TAGS.has(text)) repairTypeArgument(tokens, token);
    else if (text === "va_arg") repairVaArg(tokens, token);
    else if (text === "operator") repairConversionOperator(tokens, token);
    else if (text === "unsigned") repairConversion(tokens, token);
    else if (KEYWORDS.has(text)) continue;
    else if (isLoop(tokens, token)) tokens.terminate(tokens.endOfCall(token));
    else if (!MACRO.test(text)) repairWord(tokens, token);
    else if (!repairNamespace(tokens, token, namespaces)) {
      repairMacro(tokens, token, inTemplateHead);
    }
  }
  for (const unclosed of namespaces) tokens.erase(unclosed, tokens.endOfCall(unclosed));
  return tokens.toString();
}

/** `container_of(p, struct node, link)`. */
function repairTypeArgument(tokens: Tokens, tag: number): void {
  if (
    /^[,(]$/.test(tokens.text(tag - 1)) && tokens.text(tag + 2) === "," &&
    tokens.text(tag) !== "class"
  ) {
    tokens.erase(tag);
  }
}

/** `for_each_item(p) use(p);` would be read as a declaration. */
function isLoop(tokens: Tokens, name: number): boolean {
  const end = tokens.endOfCall(name);
  return end > name && isName(tokens.text(end + 1)) && LOOP.test(tokens.text(name)) &&
    startsStatement(tokens.text(tokens.previous(name)));
}

/** `extern template int f<int>(int);` declares nothing new. */
function repairInstantiation(tokens: Tokens, keyword: number): boolean {
  if (tokens.text(keyword - 1) !== "extern") return false;
  const length = tokens.texts.slice(keyword, keyword + MAX_LOOKAHEAD).indexOf(";");
  if (length > 0) tokens.erase(keyword - 1, keyword + length - 1);
  return true;
}

/** `(Owner::*method)()` and `object->*method` are read as a plain pointer and a product. */
function repairMemberPointer(tokens: Tokens, star: number): void {
  const before = tokens.text(star - 1);
  if (before === "->") tokens.erase(star - 1);
  else if (before === "::" && isName(tokens.text(star - 2)) && tokens.text(star - 3) !== "::") {
    tokens.erase(star - 2, star - 1);
  }
}

/** In `inline T::operator bool()`, the grammar takes `T` for the result type. */
function repairConversionOperator(tokens: Tokens, keyword: number): void {
  const specifier = tokens.previous(keyword - 2);
  if (tokens.text(keyword - 1) === "::" && SPECIFIERS.has(tokens.text(specifier))) {
    tokens.erase(specifier);
  }
}

/** The grammar knows `int(n)`, but not `unsigned(n)`. */
function repairConversion(tokens: Tokens, keyword: number): void {
  if (tokens.text(keyword + 1) === "(") tokens.replace(keyword, "uint32_t");
}

/** `va_arg(list, char *)`. */
function repairVaArg(tokens: Tokens, name: number): void {
  const end = tokens.endOfCall(name);
  const comma = argumentsOf(tokens, name).indexOf(",");
  if (comma >= 0) tokens.erase(name + 2 + comma, end - 1);
}

/** A macro in lower case shows only by what follows: `local int f()`, `"%" PRId64`, `slots:`. */
function repairWord(tokens: Tokens, word: number): void {
  const [before, after] = [tokens.text(tokens.previous(word)), tokens.text(word + 1)];
  if (after === ":" && tokens.text(word) === "slots" && STARTERS.has(before)) {
    return tokens.erase(word);
  }
  if (endsText(before) && tokens.gapAfter(word - 1)) {
    if (after !== "(") tokens.erase(word);
    return;
  }
  if (!isWord(after) || before === "::") return;
  const isSurplus = TYPES.has(after) || TAGS.has(after) || STARTERS.has(after)
    ? !isDeclared(tokens, word + 1) && !TAGS.has(before)
    : startsStatement(before) && declares(tokens, word + 1);
  if (isSurplus) tokens.erase(word);
}

/** Turns `X_BEGIN_NAMESPACE … X_END_NAMESPACE` into a namespace. `open` are those not yet ended. */
function repairNamespace(tokens: Tokens, macro: number, open: number[]): boolean {
  const text = tokens.text(macro);
  if (!NAMESPACE.test(text) || !/BEGIN|END/.test(text)) return false;
  const end = tokens.endOfCall(macro);
  const begin = text.includes("BEGIN") ? undefined : open.pop();
  if (text.includes("BEGIN") && text.length >= "namespace{".length) {
    open.push(macro);
    tokens.endStatement(end);
  } else if (begin === undefined) tokens.erase(macro, end);
  else {
    for (const [name, mark] of [[begin, "namespace{"], [macro, "}"]] as const) {
      const last = tokens.endOfCall(name);
      if (last > name) tokens.erase(name + 1, last);
      tokens.replace(name, mark);
    }
  }
  return true;
}

function repairMacro(tokens: Tokens, macro: number, inTemplateHead: boolean): void {
  const end = tokens.endOfCall(macro);
  const [before, after] = [tokens.text(tokens.previous(macro)), tokens.text(end + 1)];
  if (before === "if") return tokens.erase(macro);
  if (
    after === "{" && (startsStatement(before) || before === "else") &&
    /(^|_)IF_\w\w/.test(tokens.text(macro))
  ) {
    return tokens.replace(macro, end > macro ? "if" : "if(1)");
  }
  if (end === macro && isString(after) || endsText(before)) return tokens.erase(macro, end);
  // `template <class T, ENABLE_IF(…)>`
  if (inTemplateHead && before === "," && end > macro && after === ">") {
    return tokens.erase(tokens.previous(macro), end);
  }
  if (
    MARKER.test(tokens.text(macro)) || isSuffix(tokens, macro, end) || isInfix(tokens, macro, end)
  ) {
    return tokens.erase(macro, end);
  }
  const leads = startsStatement(before) || SPECIFIERS.has(before) || QUALIFIERS.has(before) ||
    /^[(,>\]]$/.test(before) || isString(before);
  if (!leads) return;
  if (end > macro) repairInvocation(tokens, macro, end);
  else if (isPrefix(tokens, macro)) tokens.erase(macro);
}

/** `EXPORT int f()`, `CONSTEXPR ~T()`, `TRY {`, `void (CALLCONV *f)()`. */
function isPrefix(tokens: Tokens, macro: number): boolean {
  const [before, after] = [tokens.text(tokens.previous(macro)), tokens.text(macro + 1)];
  if (after === "~" || STARTERS.has(after) && !isDeclared(tokens, macro + 1)) return true;
  if (after === "{" || after === "}" || after === "") {
    return /^[;}]?$/.test(before) || /TRY$/.test(tokens.text(macro));
  }
  if (after === "*") {
    return before === "(" && tokens.text(macro + 3) === ")" && tokens.text(macro + 4) === "(";
  }
  if (!isWord(after) && after !== "::" && after !== "[") return false;
  if (after === "operator" && isWord(tokens.text(macro + 2))) return true;
  if (ATTRIBUTE.test(tokens.text(macro)) && isWord(after)) return true;
  if (after === "[") return tokens.text(macro + 2) === "[";
  if (after === "::" && !tokens.gapAfter(macro)) return false;
  const end = tokens.endOfCall(macro + 1);
  const isConstructor = end > macro + 1 && tokens.text(end + 1) === ":";
  return isConstructor || declares(tokens, macro + 1);
}

/** `int CALLCONV f()`, `char FAR *p`, `class EXPORT Name {`. */
function isInfix(tokens: Tokens, macro: number, end: number): boolean {
  const [before, after] = [tokens.text(tokens.previous(macro)), tokens.text(end + 1)];
  if (TAGS.has(before)) {
    const follows = tokens.text(end + 2);
    return isName(after) && (/^([{:<]|::|final)$/.test(follows) || end > macro || isName(follows));
  }
  if (end > macro && !ATTRIBUTE.test(tokens.text(macro))) return false;
  const type = QUALIFIERS.has(before) ? tokens.text(tokens.previous(macro) - 1) : before;
  const followsType = TYPES.has(type) || isName(type);
  if (followsType || isPointer(before) || before === "}") {
    if (isName(after) || after === "operator") {
      return before !== "}" || ATTRIBUTE.test(tokens.text(macro));
    }
  }
  return isPointer(after) && (followsType || before === "*" && ATTRIBUTE.test(tokens.text(macro)));
}

/** `void f() NOEXCEPT;`, `int n GUARDED_BY(mutex);`. */
function isSuffix(tokens: Tokens, macro: number, end: number): boolean {
  const after = tokens.text(end + 1);
  if (!/^([;{=:,)]|->|const|noexcept|override|final)$/.test(after) && !MACRO.test(after)) {
    return false;
  }
  const isAttribute = ATTRIBUTE.test(tokens.text(macro));
  let last = tokens.previous(macro);
  if (isName(tokens.text(last))) {
    const type = tokens.text(tokens.previous(last));
    return TYPES.has(type) || isName(type) ||
      isPointer(type) && !ATTRIBUTE.test(tokens.text(last)) ||
      type === ">" && (isAttribute || end > macro && after === ";");
  }
  if (tokens.text(last) === "]") return isAttribute;
  for (let i = 0; i < 3 && /^(const|noexcept|override|final)$/.test(tokens.text(last)); i++) {
    last = tokens.previous(last);
  }
  const open = tokens.text(last) === ")" ? tokens.partner(last) : undefined;
  if (open === undefined) return false;
  // After `if (…)`, a cast or a loop macro, it is a statement or a value.
  const [name, type] = [tokens.text(open - 1), tokens.text(tokens.previous(open - 1))];
  if (KEYWORDS.has(name) && name !== "operator") return false;
  return last !== tokens.previous(macro) || isAttribute && after !== ")" && after !== "," ||
    isName(name) && (TYPES.has(type) || isName(type) || /^([*&>~]|::|explicit)$/.test(type));
}

/** `NAME(…)` at the start of a statement or declaration. */
function repairInvocation(tokens: Tokens, macro: number, end: number): void {
  const [before, after] = [tokens.text(tokens.previous(macro)), tokens.text(end + 1)];
  const args = argumentsOf(tokens, macro);
  const isLeading = startsStatement(before) || SPECIFIERS.has(before);
  const name = isPointer(after) ? end + 2 : end + 1;
  const isType = args.length > 0 &&
    args.every((text) => isWord(text) || /^([*&<>]|::)$/.test(text));
  const isUnindented = SPECIFIERS.has(before) ||
    !/[ \t]/.test(tokens.gapAfter(macro - 1).slice(-1));
  const wrapsType = isLeading && isType && isName(tokens.text(name)) &&
    !MACRO.test(tokens.text(name)) && !declares(tokens, end + 1) &&
    (startsBody(tokens, name) || isPointer(after) ||
      isUnindented && !tokens.gapAfter(end).includes("\n"));
  if (wrapsType || isLeading && wrapsHead(tokens, macro, end)) {
    // `PUBLIC(char *) f()`, `UNUSED(static int f()) {`
    tokens.erase(macro, macro + 1);
    tokens.erase(end);
  } else if (after === ";") {
    // `DECLARE(unsigned char, 1);`
    const takesType = args.some((text) => TYPES.has(text)) && !args.includes("(") &&
      args.length === end - macro - 2;
    if (takesType && startsStatement(before)) tokens.erase(macro + 2, end - 1);
  } else if (isWord(after) || /^[}~]?$/.test(after) || after + tokens.text(end + 2) === "[[") {
    if (/^(and|or|const|noexcept|override|catch)$/.test(after)) return;
    if (!isWord(after) && before === ",") return;
    const isStatement = startsStatement(before) && tokens.gapAfter(end).includes("\n") &&
      args.some((text, i) => isName(text) && args[i + 1] === "(");
    if (isStatement) tokens.terminate(end);
    else if (isWord(after) || before !== "{") tokens.erase(macro, end);
  }
}

/** Whether a macro's argument is the head of a function, such as `int *f(void)`. */
function wrapsHead(tokens: Tokens, macro: number, end: number): boolean {
  const open = tokens.text(end - 1) === ")" ? tokens.partner(end - 1) : undefined;
  if (open === undefined || open - macro > MAX_LOOKAHEAD) return false;
  const head = tokens.texts.slice(macro + 2, open);
  return [TYPES, TAGS, SPECIFIERS].some((set) => set.has(head[0])) && isName(head.at(-1)!) &&
    head.every((text) => isWord(text) || isPointer(text));
}

function argumentsOf(tokens: Tokens, name: number): string[] {
  return tokens.texts.slice(name + 2, Math.min(tokens.endOfCall(name), name + MAX_LOOKAHEAD));
}

/** Whether the name starts `name(…) {`, or a prototype with a typed parameter. */
function startsBody(tokens: Tokens, name: number): boolean {
  const args = argumentsOf(tokens, name);
  return tokens.text(tokens.endOfCall(name) + 1) === "{" ||
    args.some((text, i) => TYPES.has(text) || isName(text) && isName(args[i + 1] ?? ""));
}

function startsStatement(before: string): boolean {
  return /^[;{}:]?$/.test(before);
}

/** C code may give a variable the name of a C++ keyword. */
function isDeclared(tokens: Tokens, keyword: number): boolean {
  return /^[;,)=[]$/.test(tokens.text(keyword + 1)) && tokens.text(keyword) !== "return";
}

/** Whether both a type and a name follow, so that the word before them is neither. */
function declares(tokens: Tokens, start: number): boolean {
  const limit = start + MAX_LOOKAHEAD;
  const isModifier = (text: string) =>
    SPECIFIERS.has(text) || QUALIFIERS.has(text) || MACRO.test(text) && ATTRIBUTE.test(text);
  let at = start;
  while (at < limit && isModifier(tokens.text(at))) at = tokens.endOfCall(at) + 1;
  if (MACRO.test(tokens.text(at)) && TYPES.has(tokens.text(at + 1))) at++;
  if (TYPES.has(tokens.text(at)) || TAGS.has(tokens.text(at))) return !isDeclared(tokens, at);
  if (/^(explicit|virtual|decltype|template)$/.test(tokens.text(start))) return true;
  if (tokens.text(at) === "::") at++;
  for (; at < limit && isName(tokens.text(at)); at++) {
    const type = tokens.text(at++);
    for (let depth = 0; at < limit && (depth > 0 || tokens.text(at) === "<"); at++) {
      depth += Number(tokens.text(at) === "<") - Number(tokens.text(at) === ">");
    }
    if (tokens.text(at) === "::") {
      // Constructors, destructors and conversions have no result type.
      const [member, next] = [tokens.text(at + 1), tokens.text(at + 2)];
      if (member === "~" || member === type && next === "(") return true;
      if (member === "operator") return isWord(next) && next !== "new" && next !== "delete";
      continue;
    }
    while (at < limit && (isPointer(tokens.text(at)) || isModifier(tokens.text(at)))) at++;
    const name = tokens.text(at);
    return name === "operator" ||
      isName(name) && (!MACRO.test(name) || isName(tokens.text(at + 1)));
  }
  return false;
}
