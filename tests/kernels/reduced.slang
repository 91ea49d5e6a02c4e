// Random programs that a target once got wrong, reduced.

//! case scatter_with_no_lane_in_range_in_a_loop
//! dispatch 3
//! bind hashes=zeros:111
//! bind scattered=zeros:222
//! bind records=zeros:111
RWStructuredBuffer<uint> hashes, scattered;
RWStructuredBuffer<uint4> records;

[numthreads(37, 1, 1)]
void main(uint t : SV_GroupIndex, uint group : SV_GroupID)
{
    uint id = group * 37 + t, trip = 0;
    uint16_t first = uint16_t(records[id].x);
    do
    {
        scattered[2 * id + 1000] = 1;
        hashes[id] = hashes[id] * 31 + 1;
    } while (++trip < group % 10 % 5);
    hashes[id] = hashes[id] * 31 + first;
    hashes[id] = hashes[id] * 31 + id;
}

//! case lanes_of_an_array_that_are_never_written
//! dispatch 3
//! bind input=random:3:0:1000
//! bind hashes=zeros:24
//! bind totals=zeros:4
//! bind records=zeros:24
StructuredBuffer<uint> input;
RWStructuredBuffer<uint> hashes, totals, records;

[numthreads(8, 1, 1)]
void main(uint t : SV_GroupIndex, uint group : SV_GroupID)
{
    uint id = group * 8 + t;
    uint pair[2] = { 1, id };
    InterlockedAdd(totals[WaveActiveSum(1u) % 4], 1);
    records[id] = pair[input[group] % 2];
    hashes[id] = ((hashes[id] * 31 + pair[0]) * 31 + pair[1]) * 31 + id;
}

//! case continue_out_of_nested_switches
//! dispatch 3
//! bind input=iota:2
//! bind totals=zeros:2
//! expect totals=[0, 0]
StructuredBuffer<uint> input;
RWStructuredBuffer<uint> totals;

[numthreads(8, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    for (uint trip = 0; trip < id % 5; ++trip)
    {
        switch (id % 5)
        {
        case 0: case 3: break;
        case 1: {}
        default:
            switch (input[1] % 5)
            {
            case 0: case 3: {}
            case 1: continue;
            default: InterlockedAdd(totals[1], 1);
            }
        }
    }
}

//! case uniform_read_after_a_loop_that_the_first_lane_skips
//! bind totals=zeros:2
//! bind trips=1
//! expect totals=[0, 15]
RWStructuredBuffer<uint> totals;
uniform uint trips;

[numthreads(8, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    for (uint outer = 0; outer < id % 3; ++outer)
    {
        uint middle = 0;
        do
        {
            uint inner = 0;
            do InterlockedAdd(totals[1], 1); while (++inner < id % 3 + id / 4);
        } while (++middle < trips);
    }
}
