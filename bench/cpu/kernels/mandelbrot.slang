// Counts the steps for which each of n x n points stays near zero.
StructuredBuffer<float> view; // Left, top and the size of a pixel.
RWStructuredBuffer<uint> result;
uniform uint n;

[shader("compute")]
[numthreads(8, 8, 1)]
void mandelbrot(uint2 pixel : SV_DispatchThreadID) {
    if (pixel.x >= n || pixel.y >= n) return;
    float cr = view[0] + float(pixel.x) * view[2];
    float ci = view[1] + float(pixel.y) * view[2];
    float zr = cr, zi = ci;
    uint count = 0;
    for (; count < 256; ++count) {
        if (zr * zr + zi * zi > 4.0) break;
        float next = zr * zr - zi * zi + cr;
        zi = 2.0 * zr * zi + ci;
        zr = next;
    }
    result[pixel.y * n + pixel.x] = count;
}
