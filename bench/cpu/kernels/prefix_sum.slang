// The exclusive prefix sum of n numbers, in blocks of 2,048, for waves of 8 to 128 lanes. Each wave
// takes one stretch of its block.
StructuredBuffer<uint> numbers;
RWStructuredBuffer<uint> totals, result;
uniform uint n;

groupshared uint waveTotals[16];

uint firstOf(uint local, uint group) {
    return group * 2048 + (local - WaveGetLaneIndex()) * 16 + WaveGetLaneIndex();
}

void sumWaves(uint local, uint group) {
    uint sum = 0;
    for (uint k = 0; k < 16; ++k) sum += numbers[firstOf(local, group) + k * WaveGetLaneCount()];
    sum = WaveActiveSum(sum);
    if (WaveIsFirstLane()) waveTotals[local / WaveGetLaneCount()] = sum;
    GroupMemoryBarrierWithGroupSync();
}

[shader("compute")]
[numthreads(128, 1, 1)]
void prefix_totals(uint local : SV_GroupIndex, uint group : SV_GroupID) {
    sumWaves(local, group);
    if (local != 0) return;
    uint sum = 0;
    for (uint wave = 0; wave < 128 / WaveGetLaneCount(); ++wave) sum += waveTotals[wave];
    totals[group] = sum;
}

[shader("compute")]
[numthreads(128, 1, 1)]
void prefix_offsets(uint local : SV_GroupIndex) {
    if (local >= WaveGetLaneCount()) return;
    uint before = 0;
    for (uint start = 0; start < n / 2048; start += WaveGetLaneCount()) {
        uint total = totals[start + local];
        totals[start + local] = before + WavePrefixSum(total);
        before += WaveActiveSum(total);
    }
}

[shader("compute")]
[numthreads(128, 1, 1)]
void prefix_scan(uint local : SV_GroupIndex, uint group : SV_GroupID) {
    sumWaves(local, group);
    uint before = totals[group];
    for (uint wave = 0; wave < local / WaveGetLaneCount(); ++wave) before += waveTotals[wave];
    for (uint k = 0; k < 16; ++k) {
        uint i = firstOf(local, group) + k * WaveGetLaneCount();
        uint number = numbers[i];
        result[i] = before + WavePrefixSum(number);
        before += WaveActiveSum(number);
    }
}
