#define BINS 256

ByteAddressBuffer bytes : register(t0);
RWStructuredBuffer<uint> bins : register(u1);

cbuffer Input : register(b2)
{
    uint byteCount;
};

groupshared uint groupBins[BINS];

// An invocation counts four bytes. Counting within the group first keeps most atomics in fast memory.
[numthreads(BINS, 1, 1)]
void histogram(uint3 id : SV_DispatchThreadID, uint index : SV_GroupIndex)
{
    groupBins[index] = 0;
    GroupMemoryBarrierWithGroupSync();

    uint word = bytes.Load(4 * id.x);
    for (uint i = 0; i < 4 && 4 * id.x + i < byteCount; i++)
        InterlockedAdd(groupBins[(word >> (8 * i)) & 0xFF], 1);
    GroupMemoryBarrierWithGroupSync();

    if (groupBins[index] != 0)
        InterlockedAdd(bins[index], groupBins[index]);
}
