struct View {
    float left, top, step;
    uint width, height, limit;
};

uniform View view;
RWStructuredBuffer<uint> counts;

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (pixel.x >= view.width || pixel.y >= view.height) return;
    float cr = view.left + float(pixel.x) * view.step;
    float ci = view.top + float(pixel.y) * view.step;
    float zr = cr, zi = ci;
    uint count = 0;
    for (; count < view.limit; ++count) {
        if (zr * zr + zi * zi > 4.0) break;
        float next = zr * zr - zi * zi + cr;
        zi = 2.0 * zr * zi + ci;
        zr = next;
    }
    counts[pixel.y * view.width + pixel.x] = count;
}
