// Calls that stay calls, from code where only some lanes are on.
//! dispatch 3
//! bind input=random:120:0:50
//! bind output=zeros:120
StructuredBuffer<uint> input;
RWStructuredBuffer<uint> output;

uint work(uint i, uint x);

[shader("compute")]
[numthreads(40, 1, 1)]
void main(uint i : SV_DispatchThreadID) {
    output[i] += work(i, input[i]);
}

//! case arguments_of_every_shape
[noinline] uint fetch(uint a, uint b) {
    if (a % 5 == 0) return b;
    return input[a] + b;
}
uint work(uint i, uint x) {
    uint u = input[0];
    return fetch(u, u) + fetch(i, u) + fetch(x, u) + fetch(u, i) + fetch(2 * i, i) + fetch(i, x) +
           fetch(119 - i, 3 * i) + fetch(3 * i, 5 * i);
}

//! case only_the_calling_lanes_have_effects
[noinline] void mark(uint i, uint amount) { output[i] += amount; }
[noinline] void markTwice(uint i, uint x) {
    mark(i, 100);
    if (x > 30) return;
    mark(i, 1000);
}
uint work(uint i, uint x) {
    if (x % 3 == 0) markTwice(i, x);
    return 1;
}

//! case inout_of_an_element_that_each_lane_picks
struct Pair { uint count; float2 sum; };
[noinline] void add(inout Pair pair, uint x, out bool wasEmpty) {
    wasEmpty = pair.count == 0;
    if (x % 4 == 0) return;
    pair.count += 1;
    pair.sum[x % 2] += float(x);
}
uint work(uint i, uint x) {
    Pair pairs[3] = {};
    uint firsts = 0;
    for (uint k = 0; k < 5; ++k) {
        bool wasEmpty;
        add(pairs[(x + k * i) % 3], x + k, wasEmpty);
        if (wasEmpty) ++firsts;
    }
    return firsts + 10 * pairs[1].count + 100 * uint(pairs[i % 3].sum.y);
}

//! case struct_returned_from_a_loop
struct Hit { bool found; uint index; float3 position; };
[noinline] Hit find(uint x) {
    for (uint k = 0; k < 30; ++k) {
        if (input[k] == x) return {true, k, float3(k, x, 1)};
    }
    return {false, 99, float3(0, 0, 2)};
}
uint work(uint i, uint x) {
    Hit hit = find(x);
    return (hit.found ? 1000 : 0) + hit.index + uint(dot(hit.position, float3(1, 2, 3)));
}

//! case static_global_is_each_invocations_own
static uint state = 17;
[noinline] uint next(uint x) {
    state = state * 5 + x;
    return state % 97;
}
uint work(uint i, uint x) {
    uint r = next(i);
    if (x % 2 == 0) r += next(x);
    return r + next(1);
}

//! case large_array_by_value
struct Table { uint values[600]; };
[noinline] Table bump(Table table, uint index) {
    table.values[index] += index;
    return table;
}
uint work(uint i, uint x) {
    Table table = {};
    Table before = bump(table, x);
    table = before;
    if (x % 2 == 0) table = bump(table, x + i);
    return table.values[x] + 1000 * table.values[x + i] + before.values[x + i];
}
