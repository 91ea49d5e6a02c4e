// Which texels a texture operation reads, for targets that keep textures in buffers. The rules are
// Vulkan's. passes/legalize/texture_access.cc loads and blends them.
//
// A texel is named by (x, y, z), where z is an array's layer and, in a cube, 6 * cube + face. Whole
// numbers stay in floats until the end, since machines divide those faster.

// The size of a level. Only a volume shrinks in z.
[ForceInline]
uint3 __texel_extent(uint3 size, uint level, bool is_volume)
{
    uint3 shrunk = max(size >> uint3(level), uint3(1u));
    return uint3(shrunk.x, shrunk.y, select(is_volume, shrunk.z, size.z));
}

// The place of a texel in its level, or -1 if it is outside.
[ForceInline]
int __texel_index(int3 texel, uint3 extent)
{
    uint3 p = uint3(texel);
    bool inside = (p.x < extent.x) & (p.y < extent.y) & (p.z < extent.z);
    return select(inside, int((p.z * extent.y + p.y) * extent.x + p.x), -1);
}

// The level to sample. Its fraction is the weight of the next one.
[ForceInline]
float __texel_level(float detail, uint levels, bool blends)
{
    float level = min(max(detail, 0.0f), float(levels) - 1.0f);
    return select(blends, level, ceil(level - 0.5f));
}

// The middle of the layer that is nearest to `layer`.
[ForceInline]
float __texel_layer(float layer, uint layers)
{
    return min(max(round(layer), 0.0f), float(layers) - 1.0f) + 0.5f;
}

// A sampler's position in units of texels. It is in the middle of one along each axis that is not
// filtered.
[ForceInline]
float3 __texel_scale(float3 position, int3 offset, uint3 extent, uint dimensions)
{
    float3 p = position * float3(extent) + float3(offset);
    return float3(p.x, select(dimensions > 1u, p.y, 0.5f),
                  select(dimensions > 2u, p.z, __texel_layer(position.z, extent.z)));
}

// Along one axis, the texel that an addressing mode takes for `i`, or -1 for the border.
[ForceInline]
int __texel_wrap(float i, uint count, uint mode)
{
    float size = float(count);
    float period = select(mode == 2u, 2.0f * size, size);
    float phase = i - period * floor((i + 0.5f) / period);
    float wrapped = select((mode == 1u) | (mode == 2u), min(phase, 2.0f * size - 1.0f - phase), i);
    float clamped = min(max(wrapped, 0.0f), size - 1.0f);
    return select((mode == 3u) & (clamped != i), -1, int(clamped));
}

[ForceInline]
int3 __texel_address(float3 texel, uint3 extent, uint3 modes, uint dimensions)
{
    return int3(__texel_wrap(texel.x, extent.x, modes.x),
                select(dimensions > 1u, __texel_wrap(texel.y, extent.y, modes.y), 0),
                select(dimensions > 2u, __texel_wrap(texel.z, extent.z, modes.z), int(texel.z)));
}

// Where a direction meets a cube: two coordinates from -1 to 1, and the face.
[ForceInline]
float3 __texel_project(float3 d)
{
    float3 a = abs(d);
    bool along_z = (a.z >= a.x) & (a.z >= a.y);
    bool along_y = !along_z & (a.y >= a.x);
    float major = select(along_z, d.z, select(along_y, d.y, d.x));
    float side = select(major < 0.0f, -1.0f, 1.0f);
    float s = select(along_z, side * d.x, select(along_y, d.x, -side * d.z));
    float t = select(along_y, side * d.z, -d.y);
    float face = select(along_z, 4.0f, select(along_y, 2.0f, 0.0f)) + select(major < 0.0f, 1.0f, 0.0f);
    return float3(s / abs(major), t / abs(major), face);
}

// As __texel_scale, for a direction and a cube's place in its array.
[ForceInline]
float3 __texel_scale_cube(float3 direction, float cube, uint3 extent)
{
    float3 p = __texel_project(direction);
    float half_size = 0.5f * float(extent.x);
    return float3((p.x + 1.0f) * half_size, (p.y + 1.0f) * half_size,
                  6.0f * floor(__texel_layer(cube, extent.z / 6u)) + p.z + 0.5f);
}

// The texel over the edge of a face, for one that is just outside it. At a corner, where there are
// two, it is the one across the x edge.
int3 __texel_cross_edge(float3 texel, float size)
{
    float face = texel.z - 6.0f * floor((texel.z + 0.5f) / 6.0f);
    float s = (2.0f * texel.x + 1.0f) / size - 1.0f;
    float t = (2.0f * texel.y + 1.0f) / size - 1.0f;
    // Folding the face's margin around the edge puts it half a texel below the face.
    float inset = 1.0f - 1.0f / size;
    float t_limit = select(abs(s) > 1.0f, inset, 1.0f);
    s = min(max(s, -1.0f), 1.0f);
    t = min(max(t, -t_limit), t_limit);
    float side = select((int(face) & 1) != 0, -1.0f, 1.0f);
    float3 direction = float3(side * s, -t, side * inset);
    if (face < 4.0f) direction = float3(s, side * inset, side * t);
    if (face < 2.0f) direction = float3(side * inset, -t, -side * s);
    float3 p = __texel_project(direction);
    float last = size - 1.0f;
    return int3(int(min((p.x + 1.0f) * 0.5f * size, last)), int(min((p.y + 1.0f) * 0.5f * size, last)),
                int(texel.z - face + p.z));
}

// As __texel_address. Linear filtering reaches into the next face, and nearest stays in its own.
[ForceInline]
int3 __texel_address_cube(float3 texel, uint3 extent, bool crosses)
{
    float last = float(extent.x) - 1.0f;
    float3 inside = float3(min(max(texel.x, 0.0f), last), min(max(texel.y, 0.0f), last), texel.z);
    if (crosses & ((inside.x != texel.x) | (inside.y != texel.y)))
        return __texel_cross_edge(texel, float(extent.x));
    return int3(inside);
}

// 1 if the comparison holds, else 0. Its bits 0, 1 and 2 ask for less, equal and greater.
[ForceInline]
float __texel_compare(float reference, float texel, uint comparison)
{
    uint ordered = select(reference < texel, 1u, select(reference == texel, 2u, select(reference > texel, 4u, 0u)));
    bool holds = select(ordered == 0u, (comparison & 5u) == 5u, (comparison & ordered) != 0u);
    return select(holds, 1.0f, 0.0f);
}
