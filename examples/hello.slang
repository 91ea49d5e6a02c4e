interface ISeries
{
    static uint term(uint n);
}

struct Odd : ISeries
{
    static uint term(uint n) { return 2 * n + 1; }
}

uint sumOf<S : ISeries>(uint count)
{
    uint sum = 0;
    for (uint n = 0; n < count; n++)
        sum += S.term(n);
    return sum;
}

RWStructuredBuffer<uint> squares;

// The first n odd numbers add up to n squared.
[numthreads(8, 1, 1)]
void hello(uint3 id : SV_DispatchThreadID)
{
    squares[id.x] = sumOf<Odd>(id.x);
}
