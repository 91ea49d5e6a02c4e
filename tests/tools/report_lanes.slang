// A comment with an arrow gives what the report must say of the access or branch on its line,
// for waves of 32 lanes and 32 banks.
struct Particle { float3 position; float mass; float4 colour; };
StructuredBuffer<float> x;
StructuredBuffer<uint> index;
StructuredBuffer<Particle> particles;
RWStructuredBuffer<float> y;
RWStructuredBuffer<uint> counts;
RWByteAddressBuffer raw;
uniform uint n;
uniform uint width;
uniform float* pointer;
groupshared float tile[32][32];
groupshared float padded[32][33];
groupshared float4 wide[256];
groupshared double doubles[256];

[noinline] float fetch(uint at)
{
    return particles[at].mass; //> strided 32
}

[noinline] uint twice(uint at) { return 2 * at; }

[numthreads(64, 1, 1)]
void buffers(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint local : SV_GroupIndex)
{
    uint i = id.x;
    float sum = x[i]; //> coalesced
    sum += x[n - i]; //> coalesced
    sum += x[i ^ 1]; //> coalesced
    sum += x[i / 2]; //> coalesced
    sum += x[min(i + 1, n)]; //> coalesced
    sum += x[i / width * n + i % width]; //> coalesced
    sum += x[group.x]; //> uniform
    sum += x[i >> 5]; //> uniform
    sum += x[WaveReadLaneFirst(i)]; //> uniform
    sum += x[i / 16 * 100]; //> broadcast
    sum += x[3 * i + 1]; //> strided 12
    sum += x[i << 5]; //> strided 128
    sum += x[twice(i)]; //> strided 8
    sum += x[i * width + 7]; //> strided 4*width
    sum += x[2 * i * (n + 1)]; //> strided 8*
    sum += x[i * i]; //> scattered
    uint at = index[i]; //> coalesced
    sum += x[at]; //> scattered data
    uint start = index[group.x]; //> uniform
    sum += x[start + local]; //> coalesced
    sum += pointer[4 * i]; //> strided 16
    sum += raw.Load<float4>(16 * i).y; //> coalesced
    sum += fetch(i);
    InterlockedAdd(counts[at], 1); //> scattered data
    y[i] = sum; //> coalesced
}

[numthreads(16, 16, 1)]
void square(uint3 id : SV_DispatchThreadID)
{
    float sum = x[id.y * width + id.x]; //> coalesced
    sum += x[id.y * width]; //> broadcast
    y[id.x * width + id.y] = sum; //> strided 4*width
}

[numthreads(32, 8, 1)]
void banks(uint3 local : SV_GroupThreadID, uint flat : SV_GroupIndex)
{
    tile[local.y][local.x] = 1; //> coalesced 1-way
    padded[local.y][local.x] = 2; //> coalesced 1-way
    wide[flat] = 3; //> coalesced 1-way
    doubles[flat] = 4; //> coalesced 1-way
    GroupMemoryBarrierWithGroupSync();
    float sum = tile[local.x][local.y]; //> strided 128 32-way
    sum += padded[local.x][local.y]; //> strided 132 1-way
    sum += tile[local.x / 16][n]; //> broadcast 2-way
    sum += tile[local.y][5]; //> uniform 1-way
    sum += wide[flat].x; //> strided 16 4-way
    sum += float(doubles[2 * local.x]); //> strided 16 2-way
    sum += tile[0][uint(sum)]; //> scattered data
    if (local.x < 4) //> certain
        sum += tile[local.x][0]; //> strided 128 4-way
    y[flat] = sum; //> coalesced
}

[numthreads(128, 1, 1)]
void branches(uint3 id : SV_DispatchThreadID, uint local : SV_GroupIndex)
{
    uint i = id.x;
    if (i >= n) //> at_edges
        return;
    if (width > 3) //> uniform
        y[i] = 1; //> coalesced
    if (local < 64) //> uniform
        y[i + 1] = 2; //> coalesced
    if (local == 127) //> certain
        y[8 * i] = 3; //> uniform
    if (i % 2 == 0) //> certain
        y[i + 2] = 4; //> strided 8
    if (i % 3 == 0) //> certain
        y[0] = 5; //> uniform
    if (local % width == 0) //> possible
        y[1] = 6; //> uniform
    float value = x[i]; //> coalesced
    if (value > 0) //> possible data
        y[2] = 7; //> uniform
    switch (local / 32) //> uniform
    {
    case 0: y[3] = 8; break; //> uniform
    case 2: counts[0] = 9; break; //> uniform
    }
    for (uint k = i; k < n; k += 4096) //> at_edges
        y[k] = 10; //> coalesced
    uint steps = 0;
    for (; value < 100; steps++) //> possible data
    {
        value *= x[steps]; //> uniform
    }
    y[steps] = value; //> scattered data
    uint chosen = 0;
    if (value > 200) //> possible data
    {
        counts[1] = 1; //> uniform
        chosen = 9;
    }
    y[chosen] = 11; //> scattered data
}

[numthreads(32, 1, 1)]
void variables(uint local : SV_GroupIndex)
{
    uint same[8], own[8];
    [loop] for (uint k = 0; k < 8; k++) //> uniform
    {
        same[k] = k * n;
        own[k] = local * k;
    }
    y[same[n]] = 1; //> uniform
    y[own[n]] = 2; //> scattered
}
