// Indices and inactive lanes that must touch nothing outside what is bound, and never trap. The
// buffer `data` holds 64 words. Each case runs 80 invocations, so a wave straddles its end.
//! dispatch 2
//! bind data=iota:64
//! bind result=zeros:80
RWStructuredBuffer<uint> result;

// Some wrap around to a small number when they are scaled by an element's size.
static const uint kWild[10] = {64, 65, 1024, 0x15555556, 0x40000000, 0x40000001, 0x7FFFFFFF, 0x80000000, 0xFFFFFFF0, 0xFFFFFFFF};

uint work(uint i, uint wild);

[numthreads(40, 1, 1)]
void main(uint i : SV_DispatchThreadID) { result[i] = work(i, kWild[i % 10]); }

//! case wild_indices
//! expect result=[0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
RWStructuredBuffer<uint> data;
uint work(uint i, uint wild) {
    uint old;
    data[wild] = 7;
    InterlockedAdd(data[wild], 1, old);
    return old + data[wild] + data[int(wild)] + data[kWild[i / 40 + 7]];
}

//! case consecutive_lanes_off_both_ends
//! bind copy=zeros:64
StructuredBuffer<uint> data;
RWStructuredBuffer<uint> copy;
uint work(uint i, uint wild) {
    copy[i - 7] = data[i] + data[i - 3] + data[70 - i] + data[2 * i] + data[3 * i - 100];
    return data[i + 0xFFFFFFF0] + data[i + 0x7FFFFFF0] + data[i + 0x3FFFFFF0];
}

//! case wide_and_narrow_elements
//! bind bytes=iota:64
//! bind triples=iota:48
struct Triple { uint a, b, c; };
StructuredBuffer<uint4> data;
RWStructuredBuffer<uint8_t> bytes;
RWStructuredBuffer<Triple> triples;
uint work(uint i, uint wild) {
    bytes[i] += 1;
    bytes[wild] = 1;
    triples[i].c += triples[i].a;
    triples[wild] = Triple(1, 2, 3);
    return data[i].w + data[wild].x + bytes[wild] + triples[wild].c;
}

//! case raw_vectors_that_are_partly_inside
//! skip spirv Vulkan may check a vector a component at a time
RWByteAddressBuffer data;
uint work(uint i, uint wild) {
    if (i > 60) data.Store4(4 * i, 9);
    return data.Load4(4 * i + 192).x + data.Load2((wild | 256) & ~3).y + data.Load3(0xFFFFFFFC).z;
}

//! case wild_indices_into_variables
//! ignore result
//! skip spirv Vulkan leaves these undefined
RWStructuredBuffer<uint> data;
groupshared uint cells[40];
uint work(uint i, uint wild) {
    uint local[4] = {i, 1, 2, 3};
    uint3 vector = i;
    local[wild] = 5;
    vector[wild] = 6;
    cells[wild] = 7;
    return local[wild + i] + vector[wild] + cells[wild + i] + kWild[wild] + data[0];
}

//! case inactive_lanes_hold_bad_pointers
uniform uint* data;
uint work(uint i, uint wild) {
    uint* p = i < 64 ? data + i : i % 2 == 0 ? nullptr : data + wild;
    uint sum = 0;
    if (i < 64) *p += data[i];
    if (i > 1000) sum = data[wild] + *(data + 100000);
    for (uint k = i; k < 64; k += 30) sum += k == i ? data[k] : 1;
    return sum;
}

//! case arithmetic_that_traps_on_a_processor
//! expect result=[4294967295]
StructuredBuffer<int> data;
uint work(uint i, uint wild) {
    int divisor = -data[i % 3];
    if (i == 0) return 5 / divisor;
    int least = int(0x80000000) + data[0];
    int64_t wide = int64_t(least) << 32;
    uint sum = least / divisor + least % divisor + uint(wide / divisor >> 32) + uint(wide % divisor);
    if (divisor != 0 && i % 2 == 0) sum += wild / uint(divisor);
    return sum + (1u << wild) + uint(float(wild) * 4) + uint(int(-float(wild) * 4));
}
