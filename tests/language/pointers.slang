// Pointers to variables, and functions that return a place. `one` is unknown to the compiler.
RWStructuredBuffer<int> o;
uniform int one;
static int next = 0;
void put(int value) { o[next++] = value; }
typealias Shared<T> = Ptr<T, Access.ReadWrite, AddressSpace.GroupShared>;
//! bind o=zeros:16
//! bind one=1

//! case to_locals
//! expect o=[7, 12, 3, 30, 5, 2, 1]
struct Pair { int a; float3 b[2]; }
[noinline] void add(int* p, int amount) { *p += amount; }
[numthreads(1, 1, 1)] void main()
{
    int x = 7, y = 2;
    add(one == 1 ? &y : &x, 10);
    put(x);
    put(y);
    Pair pair = { 1, { float3(1, 2, 3), float3(4, 5, 6) } };
    Pair* whole = &pair;
    put(int(whole->b[one - 1].z));
    float* part = &whole->b[one].x;
    part[-one] = 30;
    put(int(pair.b[0].z));
    put(int(*(part + one)));
    put(int(&pair.b[1].z - part));
    int* px = &x;
    int** indirect = &px;
    **indirect = one;
    put(x);
}

//! case each_invocation_has_its_own
//! expect o=[0, 11, 22, 33, 44, 55]
[noinline] void scale(int* p) { *p *= 11; }
[numthreads(6, 1, 1)] void main(uint i : SV_GroupIndex)
{
    int values[2] = { i, i };
    scale(&values[i % 2]);
    o[i] = values[i % 2] + values[1 - i % 2] - i;
}

//! case to_reference_parameters
//! expect o=[6, 9, 4, 21]
struct Counter
{
    int count;
    [mutating] int* address() { return &count; }
}
void twice(inout int x) { int* p = &x; *p *= 2; }
void onward(inout int x) { twice(x); }
static int total = 2;
[numthreads(1, 1, 1)] void main()
{
    int a = 3 * one;
    onward(a);
    put(a);
    Counter counter = { 8 };
    *counter.address() += one;
    put(counter.count);
    twice(total);
    put(total);
    int2 v = int2(10, 1);
    twice(v.yx.y);
    put(v.x + v.y);
}

//! case a_cast_reads_and_writes_the_bytes
//! expect o=[67305985, 3, 1065353216, 5, 9, 305463040]
struct Bytes { uint8_t a, b; uint16_t c; }
[numthreads(1, 1, 1)] void main()
{
    Bytes bytes = { uint8_t(one), 2, 0x0403 };
    put(*(int*)&bytes);
    put(((uint8_t*)&bytes)[one + 1]);
    float real = one;
    put(*(int*)&real);
    uint2 halves = uint2(0, 0);
    *(uint64_t*)&halves = 0x900000005ull * one;
    put(halves.x);
    put(halves.y);
    uint word = 0x12345678;
    *(uint16_t*)&word = uint16_t(0xff00 * one);
    put(word);
}

//! case to_device_memory_or_a_local
//! bind far=[40, 50]
//! expect o=[51, 8, 51]
uniform int* far;
[noinline] int bump(int* p) { return ++*p; }
[numthreads(1, 1, 1)] void main()
{
    int near = 7;
    int* both[2] = { &near, far + 1 };
    put(bump(both[one]));
    put(bump(both[one - 1]));
    put(far[1]);
}

//! case to_groupshared
//! expect o=[3, 2, 1, 0, 6, 16]
struct Tally
{
    int sum;
    int mine[4];
    [mutating] void note(uint i) { mine[i] = 4; }
}
groupshared float tile[4];
groupshared Tally tally;
[noinline] float mirrored(Shared<float> row, uint i) { return row[3 - i]; }
[numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex)
{
    Shared<float> row = __getAddress(tile[0]);
    Shared<Tally> all = __getAddress(tally);
    row[i] = i;
    if (i == 0) tally.sum = 0;
    GroupMemoryBarrierWithGroupSync();
    o[i] = int(mirrored(row, i));
    InterlockedAdd(all.sum, int(i));
    all.note(i);
    GroupMemoryBarrierWithGroupSync();
    if (i == 0) o[4] = tally.sum;
    if (i == 1) o[5] = tally.mine[0] + tally.mine[1] + tally.mine[2] + tally.mine[3];
}

//! case functions_that_return_a_place
//! expect o=[9, 5, 2, 77, 1]
struct Grid
{
    int cells[4];
    [mutating] Ref<int> at(int x, int y)
    {
        let index = 2 * y + x;
        return cells[index];
    }
    property last : int { ref { int i = 3; return cells[i]; } }
}
static int calls = 0;
Ref<int> slot(int i) { ++calls; return o[i]; }
[numthreads(1, 1, 1)] void main()
{
    Grid grid = { { 1, 2, 3, 4 } };
    grid.at(0, one) *= 3;
    grid.last++;
    put(grid.cells[2]);
    put(grid.cells[3]);
    put(grid.at(one, 0));
    slot(3) += 77;
    o[4] = calls;
}

//! case null_is_not_read_where_a_test_guards_it
//! bind given=[5]
//! expect o=[-1, 5]
uniform int* given;
[numthreads(1, 1, 1)] void main()
{
    for (int i = 0; i < 2; ++i)
    {
        int* p = i == one ? given : nullptr;
        o[i] = p != nullptr ? *p : -1;
    }
}

//! case to_an_element_of_a_buffer_that_is_passed_by_reference
//! expect o=[5, 0]
void five(inout int x) { int* p = &x; *p = 5; }
[numthreads(1, 1, 1)] void main()
{
    five(o[one - 1]);
    five(o[5000 * one]);
}

//! case groupshared_as_an_ordinary_pointer_and_atomics_on_locals
//! expect o=[5, 6, 9, 2]
groupshared int g[2];
void set(int* p, int value) { *p = value; }
[numthreads(1, 1, 1)] void main()
{
    set(&g[0], 5);
    set((int*)(uint64_t)&g[one], 6);
    put(g[0]);
    put(g[1]);
    int x = 2, before;
    int* p = &x;
    InterlockedAdd(*p, 7, before);
    put(x);
    put(before);
}

//! case references_through_an_interface
//! expect o=[4, 8]
interface IHas { property value : int { ref; } }
struct Has : IHas { int held; property value : int { get { return held; } ref { return held; } } }
void bump<T : IHas>(inout T has) { has.value += 3; }
[numthreads(1, 1, 1)] void main()
{
    Has has = { one };
    bump(has);
    put(has.held);
    *&has.value *= 2;
    put(has.held);
}

//! case a_matrix_keeps_its_order_in_device_memory_beside_a_local
//! column-major
//! bind far=[1, 2, 3, 4]
//! expect o=[2, 20]
//! expect far=[1, 2, 3, 4]
struct Holder { column_major int2x2 m; }
uniform Holder* far;
[numthreads(1, 1, 1)] void main()
{
    Holder near = { int2x2(10, 20, 30, 40) };
    Holder* both[2] = { &near, far };
    o[0] = both[one].m[0][1];
    o[1] = both[one - 1].m[0][1];
}
