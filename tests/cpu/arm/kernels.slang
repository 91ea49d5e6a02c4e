// No size here is a multiple of any vector's length.

//! case saxpy
//! dispatch 16
//! bind x=random:1003:-1.0:1.0
//! bind y=random:1003:-1.0:1.0
StructuredBuffer<float> x;
RWStructuredBuffer<float> y;
[numthreads(64, 1, 1)]
void main(uint i : SV_DispatchThreadID) {
    if (i < 1003) y[i] += 2.5 * x[i];
}

//! case dot_product
//! dispatch 3
//! tolerance 1e-5
//! bind x=random:1003:-1.0:1.0
//! bind y=random:1003:-1.0:1.0
//! bind sums=zeros:6
StructuredBuffer<float> x, y;
RWStructuredBuffer<float> sums;
[numthreads(64, 1, 1)]
[WaveSize(32)]
void main(uint i : SV_DispatchThreadID) {
    float sum = 0;
    for (uint k = i; k < 1003; k += 192) sum += x[k] * y[k];
    sum = WaveActiveSum(sum);
    if (WaveIsFirstLane()) sums[i / 32] = sum;
}

//! case reduction
//! dispatch 8
//! bind x=random:1003:0:1000
//! bind total=zeros:1
StructuredBuffer<uint> x;
RWStructuredBuffer<uint> total;
groupshared uint partial[128];
[numthreads(128, 1, 1)]
void main(uint i : SV_DispatchThreadID, uint local : SV_GroupIndex) {
    partial[local] = x[i];
    GroupMemoryBarrierWithGroupSync();
    for (uint width = 64; width > 0; width >>= 1) {
        if (local < width) partial[local] += partial[local + width];
        GroupMemoryBarrierWithGroupSync();
    }
    if (local == 0) InterlockedAdd(total[0], partial[0]);
}

//! case matrix_product
//! dispatch 5,3
//! bind a=random:391:-1.0:1.0
//! bind b=random:629:-1.0:1.0
//! bind c=zeros:851
StructuredBuffer<float> a, b; // 23 x 17 and 17 x 37.
RWStructuredBuffer<float> c;
[numthreads(8, 8, 1)]
void main(uint2 p : SV_DispatchThreadID) {
    if (p.x >= 37 || p.y >= 23) return;
    float sum = 0;
    for (uint k = 0; k < 17; ++k) sum += a[p.y * 17 + k] * b[k * 37 + p.x];
    c[p.y * 37 + p.x] = sum;
}

//! case records_gathers_and_halves
//! dispatch 2
//! bind points=random:101x3:-9.0:9.0
//! bind order=random:101:0:120
//! bind sums=zeros:101
//! bind halves=zeros:101
RWStructuredBuffer<float3> points;
StructuredBuffer<uint> order;
RWStructuredBuffer<double> sums;
RWStructuredBuffer<half> halves;
[numthreads(64, 1, 1)]
void main(uint i : SV_DispatchThreadID) {
    if (i % 3 == 1) return;
    float3 p = points[i];
    points[i] = floor(p.zxy);
    sums[i * 7 % 128] = double(p.x) + order[order[i]] / (i + 1);
    halves[i] = min(half(p.y) * half(p.z), half(order[i]));
}
