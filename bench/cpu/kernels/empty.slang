// Does nothing, unless n is 0: what is left is the cost of a launch.
RWStructuredBuffer<uint> result;
uniform uint n;

[shader("compute")]
[numthreads(64, 1, 1)]
void empty() {
    if (n == 0) result[0] = 1;
}
