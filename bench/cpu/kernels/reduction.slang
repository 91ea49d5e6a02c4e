// Sums each block of 2,048 numbers: eight in each invocation, then a tree in groupshared memory.
StructuredBuffer<float> numbers;
RWStructuredBuffer<float> result;

groupshared float partial[256];

[shader("compute")]
[numthreads(256, 1, 1)]
void reduction(uint local : SV_GroupIndex, uint group : SV_GroupID) {
    float sum = 0;
    for (uint k = 0; k < 8; ++k) sum += numbers[group * 2048 + k * 256 + local];
    partial[local] = sum;
    GroupMemoryBarrierWithGroupSync();
    for (uint width = 128; width > 0; width >>= 1) {
        if (local < width) partial[local] += partial[local + width];
        GroupMemoryBarrierWithGroupSync();
    }
    if (local == 0) result[group] = partial[0];
}
