StructuredBuffer<float> a, b;
RWStructuredBuffer<float> result;
uniform uint n;

[shader("compute")]
[numthreads(256, 1, 1)]
void pointwise(uint i : SV_DispatchThreadID) {
    if (i < n) result[i] = sqrt(a[i] * b[i] + a[i]);
}
