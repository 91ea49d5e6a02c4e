// The built-in interfaces, and the operators that they give to generic code.

interface IComparable
{
    bool equals(This other);
    bool lessThan(This other);
    bool lessThanOrEquals(This other);
    This __least(This other) { return other.lessThan(this) ? other : this; }
    This __greatest(This other) { return lessThan(other) ? other : this; }
}

interface IRangedValue
{
    static const This maxValue;
    static const This minValue;
}

interface IDefaultInitializable
{
    __init();
}

interface IArithmetic : IComparable
{
    This add(This other);
    This sub(This other);
    This mul(This other);
    This div(This other);
    This mod(This other);
    This neg();
    __init(int value);
}

interface ILogical : IComparable
{
    This shl(int count);
    This shr(int count);
    This bitAnd(This other);
    This bitOr(This other);
    This bitXor(This other);
    This bitNot();
    This and(This other);
    This or(This other);
    This not();
    __init(int value);
}

interface IInteger : IArithmetic, ILogical
{
    int toInt();
    int64_t toInt64();
    uint toUInt();
    uint64_t toUInt64();
    __init(int value);
    __init(int64_t value);
}

interface IDifferentiable
{
    associatedtype Differential : IDifferentiable where Differential.Differential == Differential = This;
    [__intrinsic("zero")] static Differential dzero();
    [__intrinsic("add_differentials")] static Differential dadd(Differential a, Differential b);
}

interface IDifferentiableArithmetic : IArithmetic, IDifferentiable {}

interface IDifferentiablePtrType
{
    associatedtype Differential : IDifferentiablePtrType = This;
}

interface IFloat : IArithmetic, IDifferentiable
{
    __init(float value);
    float toFloat();
    This scale<T : __BuiltinFloatingPointType>(T factor);
}

interface IArray<T>
{
    int getCount();
    __subscript(int index) -> T { get; }
}

interface IRWArray<T> : IArray<T>
{
    __subscript(int index) -> T { get; set; }
}

interface IMutatingFunc<R, each P>
{
    [mutating] R operator()(expand each P arguments);
}

interface IFunc<R, each P> : IMutatingFunc<R, expand each P>
{
    R operator()(expand each P arguments);
}

interface IDifferentiableMutatingFunc<R, each P> : IMutatingFunc<R, expand each P> {}

interface IDifferentiableFunc<R, each P> : IFunc<R, expand each P>, IDifferentiableMutatingFunc<R, expand each P> {}

interface IAtomicable {}
interface IArithmeticAtomicable : IAtomicable, IArithmetic {}
interface IBitAtomicable : IArithmeticAtomicable, IInteger {}

// How scalars, vectors and matrices meet those requirements.

interface __Numbers : IArithmetic
{
    [__intrinsic("add")] This add(This other);
    [__intrinsic("sub")] This sub(This other);
    [__intrinsic("mul")] This mul(This other);
    [__intrinsic("div")] This div(This other);
    [__intrinsic("rem")] This mod(This other);
    [__intrinsic("neg")] This neg();
    [__intrinsic("min")] This __least(This other);
    [__intrinsic("max")] This __greatest(This other);
}

interface __Bits : ILogical
{
    [__intrinsic("and")] This bitAnd(This other);
    [__intrinsic("or")] This bitOr(This other);
    [__intrinsic("xor")] This bitXor(This other);
    [__intrinsic("not")] This bitNot();
}

interface __BuiltinType : IDefaultInitializable, IComparable
{
    bool equals(This other) { return this == other; }
    bool lessThan(This other) { return this < other; }
    bool lessThanOrEquals(This other) { return this <= other; }
}

interface __BuiltinArithmeticType : __BuiltinType, __Numbers, IRangedValue {}
interface __BuiltinSignedArithmeticType : __BuiltinArithmeticType {}
interface __BuiltinRealType : __BuiltinSignedArithmeticType {}

interface __BuiltinLogicalType : __BuiltinType, __Bits
{
    This shl(int count) { return this << This(count); }
    This shr(int count) { return this >> This(count); }
    This and(This other) { return This(bool(this) && bool(other)); }
    This or(This other) { return This(bool(this) || bool(other)); }
    This not() { return This(!bool(this)); }
}

interface __BuiltinIntegerType : __BuiltinArithmeticType, __BuiltinLogicalType, IInteger
{
    int toInt() { return int(this); }
    int64_t toInt64() { return int64_t(this); }
    uint toUInt() { return uint(this); }
    uint64_t toUInt64() { return uint64_t(this); }
}

interface __BuiltinFloatingPointType : __BuiltinRealType, IFloat, IArithmeticAtomicable where This.Differential == This
{
    float toFloat() { return float(this); }
    This scale<T : __BuiltinFloatingPointType>(T factor) { return this * This(factor); }
    static This getPi() { return This(3.14159265358979323846); }
}

interface __EnumType : IComparable
{
    bool equals(This other) { return this == other; }
    bool lessThan(This other) { return this < other; }
    bool lessThanOrEquals(This other) { return this <= other; }
}

T operator+ <T : IArithmetic>(T a, T b) { return a.add(b); }
T operator+ <T : IArithmetic>(T a) { return a; }
T operator- <T : IArithmetic>(T a, T b) { return a.sub(b); }
T operator- <T : IArithmetic>(T a) { return a.neg(); }
T operator* <T : IArithmetic>(T a, T b) { return a.mul(b); }
T operator/ <T : IArithmetic>(T a, T b) { return a.div(b); }
T operator% <T : IArithmetic>(T a, T b) { return a.mod(b); }
T operator& <T : ILogical>(T a, T b) { return a.bitAnd(b); }
T operator| <T : ILogical>(T a, T b) { return a.bitOr(b); }
T operator^ <T : ILogical>(T a, T b) { return a.bitXor(b); }
T operator~ <T : ILogical>(T a) { return a.bitNot(); }
T operator&& <T : ILogical>(T a, T b) { return a.and(b); }
T operator|| <T : ILogical>(T a, T b) { return a.or(b); }
T operator! <T : ILogical>(T a) { return a.not(); }
T operator<< <T : ILogical>(T a, int count) { return a.shl(count); }
T operator>> <T : ILogical>(T a, int count) { return a.shr(count); }
bool operator== <T : IComparable>(T a, T b) { return a.equals(b); }
bool operator!= <T : IComparable>(T a, T b) { return !a.equals(b); }
bool operator< <T : IComparable>(T a, T b) { return a.lessThan(b); }
bool operator> <T : IComparable>(T a, T b) { return b.lessThan(a); }
bool operator<= <T : IComparable>(T a, T b) { return a.lessThanOrEquals(b); }
bool operator>= <T : IComparable>(T a, T b) { return b.lessThanOrEquals(a); }
