RWStructuredBuffer<uint> steps;

cbuffer View
{
    float2 corner;
    float pixelSize;
    uint maxSteps;
    uint2 size;
};

// Neighbouring pixels leave the loop at different times: on the CPU, that is a mask over the lanes.
uint stepsToEscape(float2 c)
{
    float2 z = 0;
    uint count = 0;
    while (count < maxSteps && dot(z, z) <= 4)
    {
        z = float2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
        count++;
    }
    return count;
}

[numthreads(32, 2, 1)]
void mandelbrot(uint3 id : SV_DispatchThreadID)
{
    if (any(id.xy >= size))
        return;
    steps[id.y * size.x + id.x] = stepsToEscape(corner + float2(id.xy) * pixelSize);
}
