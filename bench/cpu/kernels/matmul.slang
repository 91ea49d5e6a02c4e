// The product of n x n matrices, for n a multiple of 32. A group makes a tile of it from tiles in
// groupshared memory, and an invocation makes four of its elements.
StructuredBuffer<float> a, b;
RWStructuredBuffer<float> result;
uniform uint n;

groupshared float tileA[32][32], tileB[32][32];

[shader("compute")]
[numthreads(32, 8, 1)]
void matmul(uint2 local : SV_GroupThreadID, uint2 group : SV_GroupID) {
    uint column = group.x * 32 + local.x, top = group.y * 32;
    float sums[4] = {};
    for (uint start = 0; start < n; start += 32) {
        [unroll] for (uint r = 0; r < 4; ++r) {
            uint row = local.y * 4 + r;
            tileA[row][local.x] = a[(top + row) * n + start + local.x];
            tileB[row][local.x] = b[(start + row) * n + column];
        }
        GroupMemoryBarrierWithGroupSync();
        for (uint k = 0; k < 32; ++k) {
            [unroll] for (uint r = 0; r < 4; ++r) sums[r] += tileA[local.y * 4 + r][k] * tileB[k][local.x];
        }
        GroupMemoryBarrierWithGroupSync();
    }
    [unroll] for (uint r = 0; r < 4; ++r) result[(top + local.y * 4 + r) * n + column] = sums[r];
}
