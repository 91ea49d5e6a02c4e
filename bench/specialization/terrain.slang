// A height field of twelve layers of tiling noise. `Layer` is too large to inline at each call, and
// its arguments choose the noise, the number of octaves and the period.

RWStructuredBuffer<float> heights;

enum Basis { Value, Gradient, Cells }
enum Shape { Plain, Billowed, Ridged }

uint Hash(uint2 cell, uint period)
{
    uint h = cell.x % period * 0x9E3779B1u ^ cell.y % period * 0x85EBCA77u;
    h = (h ^ h >> 15) * 0x2C1B3C6Du;
    return h ^ h >> 13;
}

float2 Random2(uint2 cell, uint period)
{
    uint h = Hash(cell, period);
    return float2(h & 0xFFFF, h >> 16) / 32768.0 - 1.0;
}

float Noise(float2 p, Basis basis, uint period)
{
    uint2 cell = uint2(p);
    float2 f = p - float2(cell);
    if (basis == Basis.Cells)
    {
        float nearest = 8.0;
        [unroll] for (uint i = 0; i < 9; ++i)
        {
            uint2 step = uint2(i % 3, i / 3);
            float2 to = float2(step) - 0.5 + 0.5 * Random2(cell + step, period) - f;
            nearest = min(nearest, dot(to, to));
        }
        return 2.0 * sqrt(nearest) - 1.0;
    }
    float corners[4];
    [unroll] for (uint i = 0; i < 4; ++i)
    {
        uint2 step = uint2(i & 1, i >> 1);
        float2 random = Random2(cell + step, period);
        corners[i] = basis == Basis.Value ? random.x : dot(random, f - float2(step));
    }
    float2 t = f * f * (3.0 - 2.0 * f);
    return lerp(lerp(corners[0], corners[1], t.x), lerp(corners[2], corners[3], t.x), t.y);
}

float Layer(float2 p, Basis basis, Shape shape, uint octaves, uint period, float roughness)
{
    float sum = 0.0, amplitude = 1.0;
    for (uint octave = 0; octave < octaves; ++octave)
    {
        float n = Noise(p, basis, period);
        if (shape == Shape.Billowed)
            n = abs(n);
        else if (shape == Shape.Ridged)
            n = (1.0 - abs(n)) * (1.0 - abs(n));
        sum += amplitude * n;
        amplitude *= roughness;
        p = 2.0 * p + 17.0;
    }
    return sum;
}

[numthreads(64, 1, 1)]
void main(uint3 id: SV_DispatchThreadID)
{
    float2 p = float2(id.x % 512, id.x / 512) / 64.0 + 8.0;
    // Four calls share a clone, though their roughness differs.
    p += float2(Layer(p, Basis.Value, Shape.Plain, 3, 48, 0.5),
                Layer(p + 5.2, Basis.Value, Shape.Plain, 3, 48, 0.6));
    p += float2(Layer(p + 1.7, Basis.Value, Shape.Plain, 3, 48, 0.4),
                Layer(p + 9.2, Basis.Value, Shape.Plain, 3, 48, 0.3));
    float height = Layer(0.25 * p, Basis.Gradient, Shape.Plain, 6, 24, 0.5);
    height += 0.5 * Layer(0.5 * p, Basis.Gradient, Shape.Plain, 6, 24, 0.45);
    height += 0.4 * Layer(p, Basis.Gradient, Shape.Ridged, 5, 96, 0.5);
    height += 0.2 * Layer(1.5 * p, Basis.Gradient, Shape.Ridged, 5, 96, 0.6);
    height += 0.1 * Layer(2.0 * p, Basis.Gradient, Shape.Billowed, 4, 96, 0.5);
    height -= 0.2 * Layer(3.0 * p, Basis.Cells, Shape.Plain, 2, 144, 0.3);
    height -= 0.1 * Layer(7.0 * p, Basis.Cells, Shape.Billowed, 1, 336, 0.5);
    heights[id.x] = height + 0.02 * Layer(16.0 * p, Basis.Value, Shape.Billowed, 2, 768, 0.5);
}
