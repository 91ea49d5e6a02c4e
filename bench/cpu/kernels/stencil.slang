// One step of diffusion inside an n x n x n grid, from each point and its six neighbours.
StructuredBuffer<float> grid;
RWStructuredBuffer<float> result;
uniform uint n;

[shader("compute")]
[numthreads(32, 4, 2)]
void stencil(uint3 p : SV_DispatchThreadID) {
    if (any(p == 0) || any(p >= n - 1)) return;
    uint i = (p.z * n + p.y) * n + p.x;
    float around = grid[i - 1] + grid[i + 1] + grid[i - n] + grid[i + n] + grid[i - n * n] + grid[i + n * n];
    result[i] = 0.4 * grid[i] + 0.1 * around;
}
