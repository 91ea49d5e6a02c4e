// Rank filters of noise. `Rank` sorts a window in a local array, which becomes registers once the
// window's width is known and its loops are unrolled.

RWStructuredBuffer<float> filtered;

float Sample(uint position)
{
    uint h = position * 0x9E3779B1u;
    return float((h ^ h >> 15) * 0x2C1B3C6Du >> 8);
}

[noinline]
float Rank(uint start, uint width, uint rank)
{
    float window[9];
    [unroll] for (uint i = 0; i < width; ++i)
        window[i] = Sample(start + i);
    [unroll] for (uint round = 0; round < width; ++round)
    {
        [unroll] for (uint i = round & 1; i + 1 < width; i += 2)
        {
            float low = min(window[i], window[i + 1]);
            window[i + 1] = max(window[i], window[i + 1]);
            window[i] = low;
        }
    }
    return window[rank];
}

[numthreads(64, 1, 1)]
void main(uint3 id: SV_DispatchThreadID)
{
    float sum = Rank(id.x, 9, 7) - Rank(id.x, 7, 1);
    for (uint row = 0; row < 12; ++row)
        sum += Rank(id.x + 4096 * row, 5, 2) - Rank(id.x + 4096 * row + 1, 3, 1);
    filtered[id.x] = sum;
}
