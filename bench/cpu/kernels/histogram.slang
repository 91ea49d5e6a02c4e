// Counts numbers by their top byte. A group counts a block of 16,384 in its own memory first.
StructuredBuffer<uint> numbers;
RWStructuredBuffer<uint> result;

groupshared uint bins[256];

[shader("compute")]
[numthreads(256, 1, 1)]
void histogram(uint local : SV_GroupIndex, uint group : SV_GroupID) {
    bins[local] = 0;
    GroupMemoryBarrierWithGroupSync();
    for (uint k = 0; k < 64; ++k) InterlockedAdd(bins[numbers[group * 16384 + k * 256 + local] >> 24], 1);
    GroupMemoryBarrierWithGroupSync();
    InterlockedAdd(result[local], bins[local]);
}
