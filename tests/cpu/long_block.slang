// One block of 9,000 instructions, which is cut into functions. Masks and two sums cross the cuts.
//! dispatch 2
//! bind numbers=random:100:0:999
//! bind result=zeros:100
StructuredBuffer<uint> numbers;
RWStructuredBuffer<uint> result;
[numthreads(64, 1, 1)]
void main(uint i : SV_DispatchThreadID) {
    uint x = numbers[i], sum = 0, mix = i;
    bool is_odd = x % 2 == 1;
    [ForceUnroll]
    for (uint k = 1; k <= 1800; ++k) {
        sum += x ^ k;
        mix = (mix * 3) ^ (is_odd ? x : k);
    }
    result[i] = sum + mix;
}
