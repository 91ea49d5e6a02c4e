// What Slang adds to HLSL. `one` keeps values unknown to the compiler.
RWStructuredBuffer<int> o;
uniform int one;
static int next = 0;
void put(int value) { o[next++] = value; }
//! bind o=zeros:16
//! bind one=1

//! case generics_and_interfaces
//! expect o=[9, 12, 27, 100, 4, 6]
interface IShape
{
    associatedtype Unit : __BuiltinArithmeticType;
    static const int sides;
    Unit area();
    int cost() { return 3 * int(area()); }
}
struct Square : IShape
{
    typealias Unit = int;
    static const int sides = 4;
    int side;
    int area() { return side * side; }
}
struct Scaled<S : IShape, let N : int> : IShape
{
    typealias Unit = S.Unit;
    static const int sides = S.sides + N;
    S shape;
    Unit area() { return shape.area() * Unit(N + 1); }
    override int cost() { return 100; }
}
S.Unit measure<S : IShape>(S shape) { return shape.area(); }
int price<S>(S shape) where S : IShape { return shape.cost(); }
int length_of<T, let N : int>(T all[N]) { return N; }
[numthreads(1, 1, 1)] void main()
{
    Scaled<Square, 2> scaled = {{2 * one}};
    put(measure(Square(3 * one))); put(measure(scaled));
    put(price(Square(3))); put(price(scaled));
    int corners[Square.sides];
    put(length_of(corners)); put(Scaled<Square, 2>.sides);
}

//! case members_and_extensions
//! expect o=[5, 14, 8, 42, 10, 1, 7]
struct Base { int id = 5; }
struct Grid : Base
{
    int cells[4] = {};
    __init(int first) { cells[0] = first; }
    property int doubled { get { return 2 * cells[0]; } set { cells[0] = newValue / 2; } }
    __subscript(int x, int y) -> int { get { return cells[2 * y + x]; } set { cells[2 * y + x] = newValue; } }
    int operator()(int k) { return k * cells[0]; }
}
Grid operator+(Grid a, Grid b) { return Grid(a.cells[0] + b.cells[0]); }
interface IHalf { This halved(); }
extension<T : __BuiltinIntegerType> T : IHalf { T halved() { return this / T(2); } }
namespace outer.inner { enum Mode : uint8_t { Off, On, Last = On + 6 } }
[numthreads(1, 1, 1)] void main()
{
    var grid = Grid(6 * one);
    put(grid.id);
    grid.doubled += 2;
    put(grid.doubled);
    grid[1, one] = 7;
    grid[1, 1]++;
    put(grid.cells[3]); put(grid(6)); put((grid + grid + grid).cells[0].halved());
    using outer.inner;
    put(Mode(one) == Mode.On); put(int(outer::inner::Mode::Last));
}

//! case dynamic_dispatch
//! bind table=[50, 60]
//! expect o=[3, 25, 60, 4, 1, 0, 4, 7]
StructuredBuffer<int> table;
interface ISource { int read(); [mutating] void advance(); int scaled<let K : int>(); }
struct Counter : ISource { int8_t n; int read() { return n; } [mutating] void advance() { ++n; } int scaled<let K : int>() { return K + n; } }
struct Wide : ISource { double x; int read() { return int(x * 10); } [mutating] void advance() {} int scaled<let K : int>() { return 0; } }
struct Reader : ISource { StructuredBuffer<int> data; int read() { return data[1]; } [mutating] void advance() {} int scaled<let K : int>() { return 0; } }
ISource make(int kind)
{
    if (kind == 0) return Counter(3);
    if (kind == 1) return Wide(2.5);
    return Reader(table);
}
int read_any<T : ISource>(T source) { return source.read(); }
[numthreads(1, 1, 1)] void main()
{
    for (int kind = 0; kind < 3 * one; ++kind) put(read_any(make(kind)));
    ISource source = make(one - 1);
    source.advance();
    put(source.read()); put(source is Counter); put(source is Wide);
    if (let counter = source as Counter) put(counter.n);
    put(source.scaled<3>());
}

//! case tuples_packs_optionals_and_lambdas
//! expect o=[2, 3, 1, 6, 3, 0, 8, 15, 16]
void add(inout int sum, int x) { sum += x; }
int sum<each T : __BuiltinArithmeticType>(expand each T all) { int total = 0; expand add(total, int(each all)); return total; }
Optional<int> half_of(int x) { if (x % 2 != 0) return none; return x / 2; }
int apply(IFunc<int, int> f, int x) { return f(x); }
int square(int x) { return x * x; }
[numthreads(1, 1, 1)] void main()
{
    var t = makeTuple(one, 2.5, 3u);
    t._0_2 = makeTuple(2, 3u);
    put(t._0); put(countof(t)); put(makeTuple(1, 2) < makeTuple(one, 3));
    put(sum(one, 2.5, 3u)); put(sum(expand each makeTuple(one, 2)));
    put(half_of(one).hasValue); put(half_of(16 * one).value);
    let factor = 5 * one;
    put(apply((int x) => x * factor, 3)); put(apply(square, 4));
}

//! case defer_and_errors
//! expect o=[1, 2, 3, 9, 10, 9, -7]
struct Failure { int code; }
int risky(int x) throws Failure
{
    defer put(9);
    if (x < 0) throw Failure(x);
    return 2 * x;
}
int relay(int x) throws Failure { return try risky(x); }
[numthreads(1, 1, 1)] void main()
{
    for (;;) { defer put(3); defer put(2); put(1); if (one == 1) break; }
    do { put(try relay(5 * one)); put(try relay(-7)); put(0); }
    catch (failure : Failure) { put(failure.code); }
}

//! case parameter_blocks_and_pointers
//! bind scene.scale=3
//! bind scene.inner.values=[10, 20]
//! bind scene.inner.offset=4
//! bind list=[5, 6, 7]
//! expect o=[64, 7, 11, 2]
struct Inner { StructuredBuffer<int> values; int offset; }
struct Scene { int scale; Inner inner; int at(int i) { return inner.values[i] * scale + inner.offset; } }
ParameterBlock<Scene> scene;
uniform int* list;
[numthreads(1, 1, 1)] void main()
{
    put(scene.at(one));
    int* last = list + 2 * one;
    put(*last);
    last[-1] += list[0];
    put(list[1]); put(int(last - list));
}

//! case ends_of_packs
//! expect o=[4, 16, 2, 28, 7, 9, 8, 1, 23]
int head<let each D : int>() where nonempty(D) { return __first(D); }
int tail<let each D : int>() where nonempty(D) { return __last(D); }
int others<let each D : int>() { return countof(__trimFirst(D)); }
interface ISum { __init(); int sum(); }
struct Nil : ISum { __init() {} int sum() { return 0; } }
struct Cons<let Head : int, let each Tail : int> : ISum
{
    __packBranch(Tail, Nil, Cons<__first(Tail), __trimFirst(Tail)>) rest = {};
    __init() {}
    int sum() { return Head + rest.sum(); }
}
void addTo(inout int sum, int value) { sum += value; }
int sumOfRest<each T>(expand each T values) where T == int
{
    int sum = 0;
    expand addTo(sum, each __trimFirst(values));
    return sum;
}
__last(T) lastOf<each T>(expand each T values) where nonempty(T) { return __last(values); }
[numthreads(1, 1, 1)] void main()
{
    put(head<4, 8, 16>());
    put(tail<4, 8, 16>());
    put(others<4, 8, 16>());
    put(Cons<4, 8, 16>().sum());
    let all = makeTuple(7 * one, 8.5, 9u);
    put(__first(all));
    put(lastOf(1.5, 9 * one));
    put(int(__trimFirst(all)._0));
    put(countof(__trimLast(__trimLast(all))));
    put(sumOfRest(100, 20, 3 * one));
}

//! case declarations_that_real_files_have
//! bind late.gain=6
//! expect o=[3, 2, 6, 5, 8, 11]
struct Light;
struct Light { int power; }
struct Scene { Light Light; }
enum Step { First = 1, Second }
static ::Step step = Step.Second;
cbuffer Late { int gain; } late;
interface IAdd { int add(inout int x); }
struct Three : IAdd { int add(int x) { return x + 3; } }
int apply<T : IAdd>(T adder, int x) { return adder.add(x); }
interface IRead { int read(); }
interface IWrite : IRead { [mutating] void write(int value); }
extension<T : IRead> T { __subscript(int i) -> int { get { return read(); } } }
extension<T : IWrite> T { __subscript(int i) -> int { get { return read(); } set { write(newValue); } } }
struct Cell : IWrite { int held; int read() { return held; } [mutating] void write(int value) { held = value; } }
[numthreads(1, 1, 1)] void main()
{
    Scene scene = { { 3 } };
    put(scene.Light.power);
    put(int(step));
    put(late.gain);
    Optional<float> widened = Optional<int>(5 * one);
    put(int(widened.value));
    put(apply(Three(), 5));
    Cell cell = { 0 };
    cell[0] = 11;
    put(cell[0]);
}

//! case reinterpreting_leaves_out_the_padding_at_the_end_of_a_struct
//! expect o=[1, 0, 2, 3, 3]
struct Inner { uint64_t wide; uint narrow; }
struct Outer { Inner inner; uint last; }
[numthreads(1, 1, 1)] void main()
{
    Outer outer = { { one, 2 }, 3 };
    let words = reinterpret<uint4>(outer);
    for (int i = 0; i < 4; ++i)
        put(words[i]);
    put(reinterpret<Outer>(words).last);
}
