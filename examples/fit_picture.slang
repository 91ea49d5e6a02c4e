// Paints a picture with soft ellipses, and finds how its error depends on each of their numbers.

StructuredBuffer<float> shapes;
RWStructuredBuffer<float> gradient;
StructuredBuffer<float3> wanted;
RWStructuredBuffer<float3> painted;
uniform uint size;
uniform bool learns;

static const int kShapes = 48;
// A centre, the logarithms of two inverse radii, an angle, a colour and an opacity.
static const int kNumbers = 9;

// A buffer holds no derivatives, so this says where they go.
[BackwardDerivative(addToGradient)]
float number(int shape, int which) { return shapes[shape * kNumbers + which]; }

void addToGradient(int shape, int which, float derivative)
{
    let sum = WaveActiveSum(derivative);
    if (WaveIsFirstLane())
        InterlockedAdd(gradient[shape * kNumbers + which], sum);
}

[Differentiable]
float3 paint(no_diff float2 position)
{
    float3 colour = 0.5;
    for (int i = 0; i < kShapes; ++i)
    {
        let offset = position - float2(number(i, 0), number(i, 1));
        let angle = number(i, 4);
        let turned = mul(float2x2(cos(angle), sin(angle), -sin(angle), cos(angle)), offset);
        let scaled = turned * exp(float2(number(i, 2), number(i, 3)));
        let distance = dot(scaled, scaled);
        if (distance > 3)
            continue;
        let cover = exp(-distance * distance) / (1 + exp(-number(i, 8)));
        colour = lerp(colour, float3(number(i, 5), number(i, 6), number(i, 7)), cover);
    }
    return colour;
}

[Differentiable]
float error(no_diff float2 position, no_diff float3 target)
{
    let difference = paint(position) - target;
    return dot(difference, difference);
}

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID)
{
    let position = (float2(pixel) + 0.5) / size;
    let index = pixel.y * size + pixel.x;
    if (learns)
        bwd_diff(error)(position, wanted[index], 1);
    else
        painted[index] = paint(position);
}
