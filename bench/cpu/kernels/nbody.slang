// The pull on each of n bodies of all the others.
StructuredBuffer<float4> bodies; // Position and mass.
RWStructuredBuffer<float3> result;
uniform uint n;

[shader("compute")]
[numthreads(64, 1, 1)]
void nbody(uint i : SV_DispatchThreadID) {
    if (i >= n) return;
    float3 here = bodies[i].xyz;
    float3 pull = 0;
    for (uint j = 0; j < n; ++j) {
        float4 other = bodies[j];
        float3 d = other.xyz - here;
        float inverse = 1.0 / sqrt(0.01 + d.x * d.x + d.y * d.y + d.z * d.z);
        pull += d * (other.w * inverse * (inverse * inverse));
    }
    result[i] = pull;
}
