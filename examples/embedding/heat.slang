// One step of heat along a ring. The program that compiles this says how long the ring is.
extern static const uint kCells;

StructuredBuffer<float> before;
RWStructuredBuffer<float> after;
uniform float rate;

[numthreads(64, 1, 1)]
void diffuse(uint3 id : SV_DispatchThreadID)
{
    float left = before[(id.x + kCells - 1) % kCells], right = before[(id.x + 1) % kCells];
    after[id.x] = before[id.x] + rate * (left + right - 2 * before[id.x]);
}
