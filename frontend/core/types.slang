// The types that the compiler itself understands.

struct void {}
struct bool : __BuiltinLogicalType {}

struct int8_t : __BuiltinIntegerType, __BuiltinSignedArithmeticType
{
    static const int8_t maxValue = 127;
    static const int8_t minValue = -128;
}

struct int16_t : __BuiltinIntegerType, __BuiltinSignedArithmeticType, IBitAtomicable
{
    static const int16_t maxValue = 32767;
    static const int16_t minValue = -32768;
}

struct int : __BuiltinIntegerType, __BuiltinSignedArithmeticType, IBitAtomicable
{
    static const int maxValue = 2147483647;
    static const int minValue = -2147483648;
}

struct int64_t : __BuiltinIntegerType, __BuiltinSignedArithmeticType, IBitAtomicable
{
    static const int64_t maxValue = 9223372036854775807;
    static const int64_t minValue = -9223372036854775808;
}

struct uint8_t : __BuiltinIntegerType
{
    static const uint8_t maxValue = 255;
    static const uint8_t minValue = 0;
}

struct uint16_t : __BuiltinIntegerType, IBitAtomicable
{
    static const uint16_t maxValue = 65535;
    static const uint16_t minValue = 0;
}

struct uint : __BuiltinIntegerType, IBitAtomicable
{
    static const uint maxValue = 4294967295u;
    static const uint minValue = 0;
}

struct uint64_t : __BuiltinIntegerType, IBitAtomicable
{
    static const uint64_t maxValue = 18446744073709551615ull;
    static const uint64_t minValue = 0;
}

struct half : __BuiltinFloatingPointType
{
    static const half maxValue = 65504.0h;
    static const half minValue = -65504.0h;
}

struct float : __BuiltinFloatingPointType
{
    static const float maxValue = 0x1.fffffep127f;
    static const float minValue = -0x1.fffffep127f;
}

struct double : __BuiltinFloatingPointType
{
    static const double maxValue = 0x1.fffffffffffffp1023l;
    static const double minValue = -0x1.fffffffffffffp1023l;
}

[__builtin("vector")]
struct vector<T = float, let N : int = 4> : IRWArray<T>, IDefaultInitializable
{
    typealias Element = T;
    [__intrinsic("count")] int getCount();
}

extension<T : __BuiltinType, let N : int> vector<T, N> : IComparable
{
    bool equals(This other) { return all(this == other); }
    bool lessThan(This other) { return all(this < other); }
    bool lessThanOrEquals(This other) { return all(this <= other); }
}

extension<T : __BuiltinArithmeticType, let N : int> vector<T, N> : __Numbers {}

extension<T : __BuiltinLogicalType, let N : int> vector<T, N> : __Bits
{
    This shl(int count) { return this << T(count); }
    This shr(int count) { return this >> T(count); }
    This and(This other) { return This(this && other); }
    This or(This other) { return This(this || other); }
    This not() { return This(!this); }
}

extension<T : __BuiltinIntegerType, let N : int> vector<T, N> : IInteger
{
    int toInt() { return int(this.x); }
    int64_t toInt64() { return int64_t(this.x); }
    uint toUInt() { return uint(this.x); }
    uint64_t toUInt64() { return uint64_t(this.x); }
}

extension<T : __BuiltinFloatingPointType, let N : int> vector<T, N> : IFloat, IArithmeticAtomicable
{
    float toFloat() { return float(this.x); }
    This scale<U : __BuiltinFloatingPointType>(U factor) { return this * T(factor); }
}

[__builtin("matrix")]
struct matrix<T = float, let R : int = 4, let C : int = 4> : IRWArray<vector<T, C>>, IDefaultInitializable
{
    [__intrinsic("count")] int getCount();
}

extension<T : __BuiltinArithmeticType, let R : int, let C : int> matrix<T, R, C> : __Numbers {}

extension<T : __BuiltinLogicalType, let R : int, let C : int> matrix<T, R, C> : __Bits
{
    This shl(int count) { return this << T(count); }
    This shr(int count) { return this >> T(count); }
    This and(This other) { return This(this && other); }
    This or(This other) { return This(this || other); }
    This not() { return This(!this); }
}

extension<T : __BuiltinType, let R : int, let C : int> matrix<T, R, C> : IComparable
{
    bool equals(This other) { return all(this == other); }
    bool lessThan(This other) { return all(this < other); }
    bool lessThanOrEquals(This other) { return all(this <= other); }
}

extension<T : __BuiltinFloatingPointType, let R : int, let C : int> matrix<T, R, C> : IFloat
{
    float toFloat() { return float(this._m00); }
    This scale<U : __BuiltinFloatingPointType>(U factor) { return this * T(factor); }
}

[__builtin("array")]
struct Array<T, let N : int = -1> : IRWArray<T>
{
    [__intrinsic("count")] int getCount();
}

extension<T : IDifferentiable, let N : int> Array<T, N> : IDifferentiable
{
    typealias Differential = Array<T.Differential, N>;
}

extension<T : IDifferentiablePtrType, let N : int> Array<T, N> : IDifferentiablePtrType
{
    typealias Differential = Array<T.Differential, N>;
}

enum Access { ReadWrite, Read, Immutable }
enum AddressSpace { Device, GroupShared, UserPointer = 0 }

interface IBufferDataLayout {}
struct DefaultDataLayout : IBufferDataLayout {}
struct ScalarDataLayout : IBufferDataLayout {}
struct CDataLayout : IBufferDataLayout {}
struct Std140DataLayout : IBufferDataLayout {}
struct Std430DataLayout : IBufferDataLayout {}

[__builtin("pointer")]
struct Ptr<T, let access : Access = Access.ReadWrite, let space : AddressSpace = AddressSpace.Device, L = DefaultDataLayout> : IDefaultInitializable {}

typealias ImmutablePtr<T, let space : AddressSpace = AddressSpace.Device> = Ptr<T, Access.Immutable, space>;
// As a function's result, the place that it returns.
typealias Ref<T> = T;
typealias LayoutPtr<T, L> = Ptr<T, Access.ReadWrite, AddressSpace.Device, L>;

T loadAligned<let alignment : int, T, let access : Access>(Ptr<T, access> pointer) { return *pointer; }
void storeAligned<let alignment : int, T>(Ptr<T> pointer, T value) { *pointer = value; }

[__builtin("optional")]
struct Optional<T> : IDefaultInitializable
{
    [__implicit] __init<let present : bool>(Conditional<T, present> field) { this = field.get(); }
    property value : T { [__intrinsic("part", 0)] get; }
    property hasValue : bool { [__intrinsic("part", 1)] get; }
}

extension<T : IDifferentiable> Optional<T> : IDifferentiable
{
    typealias Differential = Optional<T.Differential>;
}

// A field that a generic argument may leave out.
struct Conditional<T, let present : bool>
{
    T __storage[present ? 1 : 0];
    __init() {}
    [__implicit] __init(T first) { set(first); }
    [__implicit] __init(Optional<T> first) { set(first.value); }
    property hasValue : bool { get { return present; } }
    property value : T { get { return __storage[0]; } }
    Optional<T> get() { return present ? Optional<T>(value) : none; }
    [mutating] void set(T next) { __storage[0] = next; }
}

extension<T : IDifferentiable, let present : bool> Conditional<T, present> : IDifferentiable
{
    typealias Differential = Conditional<T.Differential, present>;
}

[__builtin("tuple")]
struct Tuple<each T> {}

extension<each T : IComparable> Tuple<expand each T> : IComparable
{
    // Negative, zero or positive, by the first elements that differ.
    int __compare(This other)
    {
        int order = 0;
        expand __break_tie(order, each this, each other);
        return order;
    }
    bool equals(This other) { return __compare(other) == 0; }
    bool lessThan(This other) { return __compare(other) < 0; }
    bool lessThanOrEquals(This other) { return __compare(other) <= 0; }
}

extension<each T : IDifferentiable> Tuple<expand each T> : IDifferentiable
{
    typealias Differential = Tuple<expand(each T).Differential>;
}

void __break_tie<T : IComparable>(inout int order, T a, T b)
{
    if (order == 0 && !a.equals(b))
        order = a.lessThan(b) ? -1 : 1;
}

[__intrinsic("identity")] Tuple<expand each T> makeTuple<each T>(expand each T elements);

Tuple<expand each T, expand each U> concat<each T, each U>(Tuple<expand each T> a, Tuple<expand each U> b)
{
    return makeTuple(expand each a, expand each b);
}

Array<T, N> makeArrayFromElement<T, let N : int>(T element)
{
    Array<T, N> all;
    for (int i = 0; i < N; ++i)
        all[i] = element;
    return all;
}

// All that a kernel has of a string is its hash.
[__builtin("string")] struct String {}
typealias string = String;
typealias NativeString = String;
int getStringHash(String text) { return bit_cast<int>(text); }

[__builtin("none")] struct __None {}
[__builtin("null")] struct __Null {}
// Its parameters stand in for others' when signatures are compared.
struct __Positions<T, each U> {}

[__intrinsic("static_assert")] void static_assert(bool condition, String message = "");
[__intrinsic("printf")] void printf<each T>(String format, expand each T arguments);
[__intrinsic("assert")] void assert(bool condition, String message = "");
[__intrinsic("dynamic_object")] T createDynamicObject<T, U>(uint type, U value);
T createDynamicObject<T>(uint type) { return createDynamicObject<T, uint>(type, 0); }
void unused<T>(inout T value) {}
void unmodified<T>(out T value) {}
[__intrinsic("identity")] T NonUniformResourceIndex<T>(T index);
[__intrinsic("identity")] T nonuniform<T>(T value);
[__intrinsic("identity")] T asDynamicUniform<T>(T value);

T __realCast<T : __BuiltinRealType, U : __BuiltinRealType>(U value) { return T(value); }
T __intCast<T : __BuiltinType, U : __BuiltinType>(U value) { return T(value); }
T floatCast<T : __BuiltinFloatingPointType, U : __BuiltinFloatingPointType>(U value) { return T(value); }
