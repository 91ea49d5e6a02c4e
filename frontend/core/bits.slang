// Bits, and numbers packed into words.

[__intrinsic("bit_cast")] T bit_cast<T, U>(U value);
[__intrinsic("reinterpret")] T reinterpret<T, U>(U value);
[__elementwise, __intrinsic("bit_cast")] T __bit_cast<T, U : __BuiltinType>(U value);

[__elementwise, __intrinsic("bit_cast")] float asfloat(float x);
[__elementwise, __intrinsic("bit_cast")] float asfloat(int x);
[__elementwise, __intrinsic("bit_cast")] float asfloat(uint x);
[__elementwise, __intrinsic("bit_cast")] int asint(float x);
[__elementwise, __intrinsic("bit_cast")] int asint(int x);
[__elementwise, __intrinsic("bit_cast")] int asint(uint x);
[__elementwise, __intrinsic("bit_cast")] uint asuint(float x);
[__elementwise, __intrinsic("bit_cast")] uint asuint(int x);
[__elementwise, __intrinsic("bit_cast")] uint asuint(uint x);
[__elementwise, __intrinsic("bit_cast")] half asfloat16(half x);
[__elementwise, __intrinsic("bit_cast")] half asfloat16(int16_t x);
[__elementwise, __intrinsic("bit_cast")] half asfloat16(uint16_t x);
[__elementwise, __intrinsic("bit_cast")] int16_t asint16(half x);
[__elementwise, __intrinsic("bit_cast")] int16_t asint16(int16_t x);
[__elementwise, __intrinsic("bit_cast")] int16_t asint16(uint16_t x);
[__elementwise, __intrinsic("bit_cast")] uint16_t asuint16(half x);
[__elementwise, __intrinsic("bit_cast")] uint16_t asuint16(int16_t x);
[__elementwise, __intrinsic("bit_cast")] uint16_t asuint16(uint16_t x);
[__elementwise] double asdouble(uint low, uint high) { return __bit_cast<double>(uint64_t(high) << 32 | uint64_t(low)); }

[__elementwise] void asuint(double x, out uint low, out uint high)
{
    low = uint(__bit_cast<uint64_t>(x));
    high = uint(__bit_cast<uint64_t>(x) >> 32);
}

[__elementwise] float f16tof32(uint bits) { return float(asfloat16(uint16_t(bits))); }
[__elementwise] float f16tof32(half x) { return float(x); }
[__elementwise] uint f32tof16(float x) { return uint(asuint16(half(x))); }
[__elementwise] half f32tof16_(float x) { return half(x); }

[__elementwise, __intrinsic("reverse_bits")] T reversebits<T : __Integer>(T x);
[__elementwise, __intrinsic("count_ones")] T __count_ones<T : __Integer>(T x);
[__elementwise, __intrinsic("leading_zeros")] T __leading_zeros<T : __Integer>(T x);
[__elementwise, __intrinsic("trailing_zeros")] T __trailing_zeros<T : __Integer>(T x);
[__elementwise] uint countbits<T : __Integer>(T x) { return uint(__count_ones(x)); }
[__elementwise] uint firstbitlow<T : __Integer>(T x) { return select(x == T(0), ~0u, uint(__trailing_zeros(x))); }

// Of a negative number, the highest zero.
[__elementwise] uint firstbithigh<T : __Integer>(T x)
{
    return uint(8 * sizeof(T) - 1) - uint(__leading_zeros(select(x < T(0), ~x, x)));
}

[__elementwise] T bitfieldExtract<T : __Integer>(T value, uint offset, uint count)
{
    let spare = uint(8 * sizeof(T)) - count;
    return select(count == 0u, T(0), value << T(spare - offset) >> T(spare));
}

[__elementwise] T bitfieldInsert<T : __Integer>(T base, T field, uint offset, uint count)
{
    let mask = select(count == 0u, T(0), ~(~T(1) << T(count - 1u))) << T(offset);
    return base & ~mask | field << T(offset) & mask;
}

typealias int8_t4_packed = uint;
typealias uint8_t4_packed = uint;

uint packUint4x8(uint4 v) { return v.x & 255 | (v.y & 255) << 8 | (v.z & 255) << 16 | v.w << 24; }
uint packInt4x8(int4 v) { return packUint4x8(uint4(v)); }
uint packUint4x8Clamp(int4 v) { return packInt4x8(clamp(v, 0, 255)); }
uint packInt4x8Clamp(int4 v) { return packInt4x8(clamp(v, -128, 127)); }
uint pack_u8(uint4 v) { return packUint4x8(v); }
uint pack_s8(int4 v) { return packInt4x8(v); }
uint pack_clamp_u8(int4 v) { return packUint4x8Clamp(v); }
uint pack_clamp_s8(int4 v) { return packInt4x8Clamp(v); }
uint4 unpackUint4x8ToUint32(uint bits) { return bits >> uint4(0, 8, 16, 24) & 255; }
int4 unpackInt4x8ToInt32(uint bits) { return int(bits) << int4(24, 16, 8, 0) >> 24; }
uint16_t4 unpackUint4x8ToUint16(uint bits) { return uint16_t4(unpackUint4x8ToUint32(bits)); }
int16_t4 unpackInt4x8ToInt16(uint bits) { return int16_t4(unpackInt4x8ToInt32(bits)); }
uint4 unpack_u8u32(uint bits) { return unpackUint4x8ToUint32(bits); }
int4 unpack_s8s32(uint bits) { return unpackInt4x8ToInt32(bits); }
uint16_t4 unpack_u8u16(uint bits) { return unpackUint4x8ToUint16(bits); }
int16_t4 unpack_s8s16(uint bits) { return unpackInt4x8ToInt16(bits); }

uint __pack2x16(uint2 v) { return v.x & 65535 | v.y << 16; }
uint packHalf2x16(float2 v) { return __pack2x16(f32tof16(v)); }
uint packUnorm2x16(float2 v) { return __pack2x16(uint2(round(saturate(v) * 65535.0))); }
uint packSnorm2x16(float2 v) { return __pack2x16(uint2(int2(round(clamp(v, -1.0, 1.0) * 32767.0)))); }
uint packUnorm4x8(float4 v) { return packUint4x8(uint4(round(saturate(v) * 255.0))); }
uint packSnorm4x8(float4 v) { return packInt4x8(int4(round(clamp(v, -1.0, 1.0) * 127.0))); }
float2 unpackHalf2x16ToFloat(uint bits) { return f16tof32(uint2(bits, bits >> 16)); }
float2 unpackUnorm2x16ToFloat(uint bits) { return float2(bits & 65535, bits >> 16) / 65535.0; }
float2 unpackSnorm2x16ToFloat(uint bits) { return max(float2(int2(bits << 16, bits) >> 16) / 32767.0, -1.0); }
float4 unpackUnorm4x8ToFloat(uint bits) { return float4(unpackUint4x8ToUint32(bits)) / 255.0; }
float4 unpackSnorm4x8ToFloat(uint bits) { return max(float4(unpackInt4x8ToInt32(bits)) / 127.0, -1.0); }
half2 unpackHalf2x16ToHalf(uint bits) { return half2(unpackHalf2x16ToFloat(bits)); }
half2 unpackUnorm2x16ToHalf(uint bits) { return half2(unpackUnorm2x16ToFloat(bits)); }
half2 unpackSnorm2x16ToHalf(uint bits) { return half2(unpackSnorm2x16ToFloat(bits)); }
half4 unpackUnorm4x8ToHalf(uint bits) { return half4(unpackUnorm4x8ToFloat(bits)); }
half4 unpackSnorm4x8ToHalf(uint bits) { return half4(unpackSnorm4x8ToFloat(bits)); }
int4 D3DCOLORtoUBYTE4(float4 color) { return int4(color.zyxw * 255.001953); }

uint dot4add_u8packed(uint a, uint b, uint sum) { return sum + dot(unpack_u8u32(a), unpack_u8u32(b)); }
int dot4add_i8packed(uint a, uint b, int sum) { return sum + dot(unpack_s8s32(a), unpack_s8s32(b)); }
float dot2add(half2 a, half2 b, float sum) { return sum + dot(float2(a), float2(b)); }

uint4 msad4(uint reference, uint2 source, uint4 sums)
{
    let wanted = int4(unpack_u8u32(reference));
    [ForceUnroll] for (int i = 0; i < 4; ++i)
    {
        let window = i == 0 ? source.x : source.x >> 8 * i | source.y << 32 - 8 * i;
        sums[i] += dot(abs(int4(unpack_u8u32(window)) - wanted), int4(wanted != 0));
    }
    return sums;
}
