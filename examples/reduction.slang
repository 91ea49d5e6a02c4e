StructuredBuffer<float> values;
RWStructuredBuffer<float> sums;

static const uint kGroupSize = 256;
groupshared float waveSums[kGroupSize];
groupshared uint waveCount;

// Each group adds up its part of `values`, whatever the size of a wave. Reads past the end give
// zero, so the last group needs no special care.
[numthreads(kGroupSize, 1, 1)]
void reduce(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint index : SV_GroupIndex)
{
    if (index == 0)
        waveCount = 0;
    GroupMemoryBarrierWithGroupSync();

    float sum = WaveActiveSum(values[id.x]);
    if (WaveIsFirstLane())
    {
        uint slot;
        InterlockedAdd(waveCount, 1, slot);
        waveSums[slot] = sum;
    }
    GroupMemoryBarrierWithGroupSync();

    if (index == 0)
    {
        float total = 0;
        for (uint wave = 0; wave < waveCount; wave++)
            total += waveSums[wave];
        sums[group.x] = total;
    }
}
