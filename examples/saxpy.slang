StructuredBuffer<float> x;
RWStructuredBuffer<float> y;
uniform float a;

// Buffers are checked, so the invocations past the end do nothing.
[numthreads(64, 1, 1)]
void saxpy(uint3 id : SV_DispatchThreadID)
{
    y[id.x] += a * x[id.x];
}
