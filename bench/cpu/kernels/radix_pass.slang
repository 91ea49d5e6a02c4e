// One stable pass of a radix sort, on the low byte of n keys, in blocks of 4,096, for waves of 8 to
// 32 lanes.
StructuredBuffer<uint> keys;
RWStructuredBuffer<uint> counts; // For each block and digit; then where those keys go.
RWStructuredBuffer<uint> result;
uniform uint n;

groupshared uint bins[256];
groupshared uint waveBins[16][256];

[shader("compute")]
[numthreads(256, 1, 1)]
void radix_count(uint local : SV_GroupIndex, uint group : SV_GroupID) {
    bins[local] = 0;
    GroupMemoryBarrierWithGroupSync();
    for (uint k = 0; k < 16; ++k) InterlockedAdd(bins[keys[group * 4096 + k * 256 + local] & 255], 1);
    GroupMemoryBarrierWithGroupSync();
    counts[group * 256 + local] = bins[local];
}

[shader("compute")]
[numthreads(256, 1, 1)]
void radix_offsets(uint digit : SV_GroupIndex) {
    uint total = 0;
    for (uint block = 0; block < n / 4096; ++block) total += counts[block * 256 + digit];
    bins[digit] = total;
    GroupMemoryBarrierWithGroupSync();
    uint before = 0;
    for (uint other = 0; other < 256; ++other) before += other < digit ? bins[other] : 0;
    for (uint block = 0; block < n / 4096; ++block) {
        uint count = counts[block * 256 + digit];
        counts[block * 256 + digit] = before;
        before += count;
    }
}

// Each wave ranks one stretch of the block among the keys with the same digit.
[shader("compute")]
[numthreads(128, 1, 1)]
void radix_scatter(uint local : SV_GroupIndex, uint group : SV_GroupID) {
    uint lanes = WaveGetLaneCount(), lane = WaveGetLaneIndex(), wave = local / lanes;
    uint first = group * 4096 + wave * lanes * 32 + lane;
    for (uint start = 0; start < 256; start += lanes) waveBins[wave][start + lane] = 0;
    GroupMemoryBarrierWithGroupSync();

    uint ranks[32];
    for (uint k = 0; k < 32; ++k) {
        uint digit = keys[first + k * lanes] & 255;
        uint same = WaveActiveBallot(true).x;
        [unroll] for (uint bit = 0; bit < 8; ++bit) {
            bool isSet = (digit >> bit & 1) != 0;
            same &= WaveActiveBallot(isSet).x ^ (isSet ? 0u : ~0u);
        }
        ranks[k] = waveBins[wave][digit] + countbits(same & ((1u << lane) - 1));
        GroupMemoryBarrierWithWaveSync();
        if (same >> lane == 1) waveBins[wave][digit] = ranks[k] + 1;
        GroupMemoryBarrierWithWaveSync();
    }
    GroupMemoryBarrierWithGroupSync();

    for (uint start = 0; start < 256; start += 128) {
        uint before = counts[group * 256 + start + local];
        for (uint other = 0; other < 128 / lanes; ++other) {
            uint count = waveBins[other][start + local];
            waveBins[other][start + local] = before;
            before += count;
        }
    }
    GroupMemoryBarrierWithGroupSync();

    for (uint k = 0; k < 32; ++k) {
        uint key = keys[first + k * lanes];
        result[waveBins[wave][key & 255] + ranks[k]] = key;
    }
}
