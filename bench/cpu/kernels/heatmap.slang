// Colours an n x n field of numbers between 0 and 1, from blue through green to red.
StructuredBuffer<float> field;
RWStructuredBuffer<float3> result;
uniform uint n;

[shader("compute")]
[numthreads(16, 16, 1)]
void heatmap(uint2 pixel : SV_DispatchThreadID) {
    if (pixel.x >= n || pixel.y >= n) return;
    uint i = pixel.y * n + pixel.x;
    result[i] = saturate(1.5 - abs(4.0 * field[i] - float3(3, 2, 1)));
}
