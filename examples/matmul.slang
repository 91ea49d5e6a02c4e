// c = a b, where a is rows by depth and b is depth by columns, each stored row by row.
StructuredBuffer<float> a;
StructuredBuffer<float> b;
RWStructuredBuffer<float> c;
uniform uint rows;
uniform uint columns;
uniform uint depth;

static const uint kTile = 16;
groupshared float tileOfA[kTile][kTile];
groupshared float tileOfB[kTile][kTile];

// A group makes one tile of c, and reads each tile of a and b that it needs only once.
[numthreads(kTile, kTile, 1)]
void matmul(uint3 id : SV_DispatchThreadID, uint3 local : SV_GroupThreadID)
{
    float sum = 0;
    for (uint start = 0; start < depth; start += kTile)
    {
        uint2 k = start + local.xy;
        tileOfA[local.y][local.x] = id.y < rows && k.x < depth ? a[id.y * depth + k.x] : 0;
        tileOfB[local.y][local.x] = id.x < columns && k.y < depth ? b[k.y * columns + id.x] : 0;
        GroupMemoryBarrierWithGroupSync();

        [unroll]
        for (uint i = 0; i < kTile; i++)
            sum += tileOfA[local.y][i] * tileOfB[i][local.x];
        GroupMemoryBarrierWithGroupSync();
    }
    if (id.x < columns && id.y < rows)
        c[id.y * columns + id.x] = sum;
}
