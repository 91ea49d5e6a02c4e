// As shapes.slang, with pointers, which the runner for Arm can't pass.

//! case a_pointer_made_within_one_row_of_accesses_starts_another
//! dispatch 2
//! bind p=iota:400
//! bind numbers=iota:400
//! bind result=zeros:256
uniform uint* p;
RWStructuredBuffer<uint> numbers, result;
[numthreads(64, 1, 1)]
void main(uint i : SV_DispatchThreadID) {
    uint sum = numbers[i];
    uint* q = p + (numbers[3] + i);
    sum += numbers[i + 1] + numbers[i + 2];
    for (uint k = 0; k < numbers[5]; ++k) sum = sum * 3 + 1;
    result[i] = sum + *q;
    result[i + 128] = sum;
}
