// Each kind of mistake, and beside it the nearest kernel that is right. A group is two waves.
//! dispatch 2
//! bind input=iota:128
//! bind output=zeros:128
//! bind flags=zeros:4
StructuredBuffer<uint> input;
RWStructuredBuffer<uint> output;
RWStructuredBuffer<uint> flags;
groupshared uint cells[64];

void work(uint group, uint t, uint i);

[numthreads(64, 1, 1)]
void main(uint group : SV_GroupID, uint t : SV_GroupIndex, uint i : SV_DispatchThreadID) {
    work(group, t, i);
}

//! case buffer_out_of_range
void work(uint group, uint t, uint i) {
    uint left = input[i - 1];  // finds: invocation (0, 0, 0) of group (0, 0, 0) reads element -1 of 'input', which has 128
    output[i + 2] = left;      // finds: invocation (62, 0, 0) of group (1, 0, 0) writes element 128 of 'output', which has 128 (and 1 more
    InterlockedAdd(flags[t], 1);  // finds: writes element 4 of 'flags'
}

//! case guarded_indices
void work(uint group, uint t, uint i) {
    uint table[4] = {t, 2, 3, 4};
    output[i] = (i > 0 ? input[i - 1] : 0) + (t < 4 ? table[t] : 0);
    if (i + 1 < 128 && input[i + 1] == 0) output[i] = 0;
}

//! case reference_that_is_out_of_range_but_unused
[noinline] void bump(inout uint x, bool wanted) { if (wanted) ++x; }
void work(uint group, uint t, uint i) { bump(output[i + 5], i + 5 < 128); }

//! case raw_unbound_and_arrayed_buffers
//! bind raw=zeros:3
//! bind layers[0]=zeros:128
//! bind layers[1]=zeros:100
ByteAddressBuffer raw;
StructuredBuffer<uint> unbound;
StructuredBuffer<uint> layers[2];
void work(uint group, uint t, uint i) {
    output[i] = raw.Load2(8).y;     // finds: reads at byte 8 of 'raw', which has 12 bytes
    output[i] += unbound[t];        // finds: reads element 0 of a buffer, which has 0
    output[i] += layers[group][i];  // finds: reads element 100 of 'layers[1]', which has 100
}

//! case texel_out_of_range
//! bind image=zeros:8,8
Texture2D<uint> image;
void work(uint group, uint t, uint i) {
    output[i] = image[uint2(t, 0)];  // finds: invocation (8, 0, 0) of group (0, 0, 0) reads outside 'image'
}

//! case arrays_out_of_range
groupshared uint grid[16][4];
void work(uint group, uint t, uint i) {
    uint local[3] = {1, 2, 3};
    local[t] = 5;                      // finds: writes element 3 of an array or vector, which has 3
    cells[t + 1] = local[0];           // finds: writes element 64 of 'cells', which has 64
    grid[t / 5][t % 5] = 1;            // finds: writes element 4 of a part of 'grid', which has 4
    output[i] = uint3(t, i, 1)[t % 4]; // finds: reads element 3 of an array or vector
}

//! case uninitialized_in_the_second_group_only
void work(uint group, uint t, uint i) {
    if (group == 0 || t != 9) cells[t] = t;
    GroupMemoryBarrierWithGroupSync();
    output[i] = cells[63 - t];  // finds: invocation (54, 0, 0) of group (1, 0, 0) reads 'cells[9]' before anything has written it
}

//! case atomic_on_uninitialized
void work(uint group, uint t, uint i) {
    InterlockedAdd(cells[1], 1);  // finds: uninitialized groupshared memory
}

//! case only_the_parts_that_are_used_count
struct Light { float4 color; uint kind; };
groupshared Light lights[64];
void work(uint group, uint t, uint i) {
    lights[t].color.xy = t;
    GroupMemoryBarrierWithGroupSync();
    lights[t].color.w = 1;
    output[i] = uint(dot(lights[63 - t].color.xy, 1));
    output[i] += uint(dot(lights[t ^ 1].color.yz, 1));  // finds: reads 'lights[1].color[2]'
}

//! case missing_barrier_before_a_read
void work(uint group, uint t, uint i) {
    cells[t] = t + 1;                   // finds: invocation (1, 0, 0) of group (0, 0, 0) writes it here, with no barrier
    output[i] = cells[t ^ 1];           // finds: data race: invocation (0, 0, 0) of group (0, 0, 0) reads 'cells[1]'
}

//! case missing_barrier_before_a_write
void work(uint group, uint t, uint i) {
    cells[t] = t;
    GroupMemoryBarrierWithGroupSync();
    output[i] = cells[63 - t];  // finds: reads
    cells[t] = 100;             // finds: writes
}

//! case a_write_after_reads_by_all
void work(uint group, uint t, uint i) {
    output[i] = flags[group];       // finds: invocation (0, 0, 0) of group (0, 0, 0) reads it here
    if (t == 63) flags[group] = 1;  // finds: data race: invocation (63, 0, 0)
}

//! case between_groups
void work(uint group, uint t, uint i) {
    AllMemoryBarrierWithGroupSync();
    output[t] = i + 1;  // finds: and groups run in any order
    AllMemoryBarrierWithGroupSync();
}

//! case barrier_for_the_wrong_memory
void work(uint group, uint t, uint i) {
    output[i] = t;  // finds: no barrier in between names this memory
    GroupMemoryBarrierWithGroupSync();
    cells[t] = output[i ^ 33];  // finds: data race
}

//! case fence_then_any_barrier
void work(uint group, uint t, uint i) {
    output[i] = t;
    DeviceMemoryBarrier();
    GroupMemoryBarrierWithGroupSync();
    cells[t] = output[i ^ 33];
    GroupMemoryBarrierWithGroupSync();
    output[i] = cells[63 - t];
}

//! case all_write_one_value
void work(uint group, uint t, uint i) { flags[0] = 7; }

//! case neighbours_in_one_word
groupshared uint8_t bytes[64];
groupshared uint16_t halves[64];
void work(uint group, uint t, uint i) {
    bytes[t] = uint8_t(t + 1);
    halves[t / 2] = uint16_t(t + 1);  // finds: writes 'halves[0]'
}

//! case atomics_race_only_with_plain_accesses
void work(uint group, uint t, uint i) {
    InterlockedAdd(flags[1], 1);
    InterlockedMax(flags[0], i);       // finds: atomically writes
    if (i == 127) output[i] = flags[0];  // finds: reads 'flags[0]'
}

//! case wave_barrier_orders_its_own_lanes
void work(uint group, uint t, uint i) {
    cells[t] = t + 1;  // finds: invocation (2, 0, 0) of group (0, 0, 0) writes it here
    if (t % 4 < 2) {
        GroupMemoryBarrierWithWaveSync();
        output[i] = cells[t ^ 1];
        output[i] += cells[t ^ 2];  // finds: data race
    }
}

//! case last_group_sums_up
void work(uint group, uint t, uint i) {
    output[i] = i;
    AllMemoryBarrierWithGroupSync();
    if (t == 0) InterlockedAdd(flags[0], 1, cells[0]);
    AllMemoryBarrierWithGroupSync();
    if (cells[0] == 1) InterlockedAdd(flags[1], output[t] + output[127 - t]);
}

//! case last_group_sums_up_with_no_fence
void work(uint group, uint t, uint i) {
    output[i] = i;  // finds: groups run in any order
    GroupMemoryBarrierWithGroupSync();
    if (t == 0) InterlockedAdd(flags[0], 1, cells[0]);
    GroupMemoryBarrierWithGroupSync();
    if (cells[0] == 1) InterlockedAdd(flags[1], output[t]);  // finds: data race
}

//! case lock
//! bind mutex=zeros:1
RWStructuredBuffer<Atomic<uint>> mutex;
void work(uint group, uint t, uint i) {
    if (t % 32 != 0) return;
    while (mutex[0].exchange(1, MemoryOrder.Acquire) != 0) {}
    flags[0] += 1;
    mutex[0].store(0, MemoryOrder.Release);
    flags[1] += 1;  // finds: data race
}

//! case barrier_in_a_branch
void work(uint group, uint t, uint i) {
    if (t < 40) GroupMemoryBarrierWithGroupSync();  // finds: 40 of 64 invocations reach it; invocation (0, 0, 0) of group (0, 0, 0) does, and invocation (40, 0, 0) does not
}

//! case a_barrier_for_each_wave
void work(uint group, uint t, uint i) {
    if (t < 32)
        GroupMemoryBarrierWithGroupSync();  // finds: 32 of 64
    else
        AllMemoryBarrierWithGroupSync();  // finds: invocation (32, 0, 0) waits here
}

//! case one_barrier_in_different_iterations
void work(uint group, uint t, uint i) {
    for (uint k = 0; k < 2; ++k) {
        if (k == t / 32) GroupMemoryBarrierWithGroupSync();  // finds: in another call or iteration
    }
}

//! case one_barrier_in_different_calls
[noinline] void wait() { GroupMemoryBarrierWithGroupSync(); }  // finds: in another call or iteration
void work(uint group, uint t, uint i) {
    if (t < 32) wait(); else wait();
}

//! case barrier_that_a_whole_group_skips
void work(uint group, uint t, uint i) {
    if (group == 1) return;
    for (uint k = 0; k < t; ++k) output[i] += k;
    GroupMemoryBarrierWithGroupSync();
}
