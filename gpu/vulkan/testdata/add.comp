// Built with: glslangValidator --target-env vulkan1.2 add.comp -o add.spv
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require

layout(local_size_x = 256) in;
layout(buffer_reference, scalar) buffer Words { uint at[]; };
layout(set = 0, binding = 0, scalar) uniform Args {
    Words words;
    uint count;
    uint addend;
};

// Multiplying first makes the result depend on the order of launches.
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < count) words.at[i] = words.at[i] * 3 + addend;
}
