// Accesses and barriers for which the backend has a path of its own.

//! case rows_of_a_narrow_group
//! dispatch 3,2
//! bind image=random:150x3:-1.0:1.0
//! bind result=zeros:150
//! bind heights=random:12:0.0:1.0
StructuredBuffer<float3> image;
StructuredBuffer<float> heights;
RWStructuredBuffer<float3> result;
groupshared float3 tile[8][4];
[numthreads(4, 8, 1)]
void main(uint2 p : SV_DispatchThreadID, uint2 local : SV_GroupThreadID) {
    tile[local.y][local.x] = image[p.y * 12 + p.x - 1] * heights[p.y];
    GroupMemoryBarrierWithGroupSync();
    float3 sum = tile[7 - local.y][local.x] + tile[local.y][min(local.x + 1, 3)];
    if (p.x != 9) result[p.y * 12 + p.x] = sum + image[p.y * 12 + min(p.x, 10)];
}

//! case rows_within_a_wave
//! dispatch 2,2
//! bind image=random:1024:0:99
//! bind result=zeros:1024
StructuredBuffer<uint> image;
RWStructuredBuffer<uint> result;
[numthreads(16, 16, 1)]
[WaveSize(32)]
void main(uint2 p : SV_DispatchThreadID) {
    result[p.y * 32 + p.x] = WavePrefixSum(image[(31 - p.y) * 32 + p.x]);
}

//! case records_gathered_whole
//! dispatch 2
//! bind order=random:128:0:45
//! bind pairs=random:40x2:0:999
//! bind triples=random:40x3:-1.0:1.0
//! bind quads=random:40x4:-1.0:1.0
//! bind none=zeros:0
//! bind result=zeros:128
StructuredBuffer<uint> order;
StructuredBuffer<uint16_t2> pairs;
StructuredBuffer<double3> triples;
StructuredBuffer<float4> quads, none;
RWStructuredBuffer<float4> result;
[numthreads(64, 1, 1)]
void main(uint i : SV_DispatchThreadID) {
    uint k = order[i];
    float4 sum = quads[k] + none[k];
    if (k % 3 != 0) sum += float4(float3(triples[k]), 1) + float4(pairs[k].xyyx);
    result[i] = sum;
}

//! case waves_numbered_by_division
//! dispatch 2
//! bind result=zeros:192
RWStructuredBuffer<int4> result;
[numthreads(96, 1, 1)]
[WaveSize(32)]
void main(uint i : SV_DispatchThreadID, uint local : SV_GroupIndex) {
    int below = int(local) - 64;
    int4 pieces = int4(local / WaveGetLaneCount() + i % 64, below / 32 + below % 32,
                       (below >> 5) + (below & ~31), (local + 16) / 32 + (i + 8) % 32);
    result[i] = pieces + int(uint64_t(local - 32) >> 32) + int(uint64_t(local - 33) >> 32);
}

//! case rows_swept_across_groups
//! dispatch 3,2,2
//! bind result=zeros:2304
RWStructuredBuffer<uint> result;
[numthreads(32, 3, 2)]
void main(uint3 p : SV_DispatchThreadID, uint3 group : SV_GroupID, uint local : SV_GroupIndex) {
    result[(p.z * 6 + p.y) * 96 + p.x] += local + 1000 * dot(group, uint3(1, 10, 100));
}

//! case waves_leave_between_barriers
//! dispatch 2
//! bind numbers=random:256:0:99
//! bind result=zeros:256
StructuredBuffer<uint> numbers;
RWStructuredBuffer<uint> result;
groupshared uint partial[128];
[numthreads(128, 1, 1)]
void main(uint i : SV_DispatchThreadID, uint local : SV_GroupIndex) {
    partial[local] = numbers[i];
    GroupMemoryBarrierWithGroupSync();
    if (local < 64) partial[local] += partial[local + 64];
    GroupMemoryBarrierWithGroupSync();
    if (local >= 40) return;
    GroupMemoryBarrierWithGroupSync();
    if (local < 20) partial[local] += partial[local + 20];
    GroupMemoryBarrierWithGroupSync();
    result[i] += partial[local];
}

//! case counts_in_group_memory
//! bind numbers=random:200:0:9
//! bind result=zeros:10
StructuredBuffer<uint> numbers;
RWStructuredBuffer<uint> result;
groupshared uint bins[10];
[numthreads(200, 1, 1)]
void main(uint i : SV_GroupIndex) {
    if (i < 10) bins[i] = 0;
    GroupMemoryBarrierWithGroupSync();
    InterlockedAdd(bins[numbers[i]], i);
    GroupMemoryBarrierWithGroupSync();
    if (i < 10) result[i] = bins[i];
}

//! case counters_that_all_waves_share
//! dispatch 3
//! bind result=zeros:384
RWStructuredBuffer<uint> result;
groupshared uint shared[128];
[numthreads(32, 4, 1)]
void main(uint i : SV_GroupIndex, uint group : SV_GroupID) {
    uint sum = i, before = 1, latest = 1;
    for (uint k = 0; k < 5 + group; ++k) {
        shared[i] = sum + latest;
        GroupMemoryBarrierWithGroupSync();
        // Each wave leaves this loop with a count of its own.
        uint steps = 0;
        while (steps * 32 < i) ++steps;
        sum += shared[127 - i] * before;
        GroupMemoryBarrierWithGroupSync();
        if (k % 2 == 1) {
            shared[i] = steps;
            GroupMemoryBarrierWithGroupSync();
            sum += shared[(i + 40) % 128] + steps;
            GroupMemoryBarrierWithGroupSync();
        }
        uint next = before + latest;
        before = latest;
        latest = next;
    }
    result[group * 128 + i] = sum + before;
}

//! case values_of_a_row_of_accesses_go_round_a_loop
//! dispatch 2
//! bind numbers=random:150:0:99
//! bind result=zeros:128
StructuredBuffer<uint> numbers;
RWStructuredBuffer<uint> result;
[numthreads(64, 1, 1)]
void main(uint i : SV_DispatchThreadID, uint group : SV_GroupID) {
    uint sum = 0, last = 1;
    for (uint k = 0; k < 4 + group; ++k) {
        uint first = numbers[i + 9 * k];
        sum += first * last + numbers[i - k] + numbers[numbers[k] + i];
        last = first;
    }
    result[i] = sum;
}

//! case full_waves_whose_ends_wrap
//! dispatch 2
//! bind result=zeros:128
RWStructuredBuffer<uint> result;
[numthreads(64, 1, 1)]
void main(uint i : SV_DispatchThreadID, uint group : SV_GroupID) {
    uint n = 40 + 30 * group;
    if (i - 5 < n) result[i] += 1;
    if (n - i > 20) result[i] += 2;
    if (int(i) + 0x7fffffd7 > int(n)) result[i] += 4;
    if (2 * i != n && i != 3) result[i] += 8;
    if (i < 21 || i >= n) result[i] += 16;
    if (i == n) result[i] += 32;
}

//! case most_lanes_scatter
//! dispatch 2
//! bind keep=random:128:0:5
//! bind result=zeros:140
StructuredBuffer<uint> keep;
RWStructuredBuffer<uint2> result;
[numthreads(64, 1, 1)]
void main(uint i : SV_DispatchThreadID) {
    if (keep[i] != 0) result[i * 37 % 149] = uint2(i, keep[i]);
}

//! case an_index_made_within_one_row_of_accesses_starts_another
//! unchecked
//! dispatch 2
//! bind numbers=iota:400
//! bind result=zeros:256
RWStructuredBuffer<uint> numbers, result;
groupshared uint cells[64];
[numthreads(64, 1, 1)]
void main(uint i : SV_DispatchThreadID, uint local : SV_GroupIndex) {
    uint sum = numbers[i];
    uint place = (numbers[3] + local) % 64;
    sum += numbers[i + 1] + numbers[i + 2];
    for (uint k = 0; k < numbers[5]; ++k) sum = sum * 3 + 1;
    cells[place] = sum;
    result[i] = sum;
    GroupMemoryBarrierWithGroupSync();
    result[i + 128] = cells[63 - local];
}
