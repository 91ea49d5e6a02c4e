// What every backend must take: 32-bit arithmetic, buffers, uniforms, branches, loops and calls.

StructuredBuffer<float> x;
RWStructuredBuffer<float> y;
uniform uint steps;

// Only -O0 keeps this call, so the levels give different modules.
float grow(float value) { return value * 1.5 + 1; }

[noinline]
float smooth(float value, uint times)
{
    for (uint i = 0; i < times; ++i)
    {
        if (value > 100) break;
        value = grow(value);
    }
    return value;
}

[numthreads(8, 1, 1)]
void first(uint3 id : SV_DispatchThreadID)
{
    y[id.x] = smooth(x[id.x], steps + id.x);
}

[numthreads(4, 2, 1)]
void second(uint3 id : SV_DispatchThreadID)
{
    y[id.x * 2 + id.y] += smooth(1, id.y);
}
