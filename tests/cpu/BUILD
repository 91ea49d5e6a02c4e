load("//tests/harness:kernel_test.bzl", "kernel_test", "plugin_env")

cc_test(
    name = "cpu_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = [
        "arm/kernels.slang",
        "arm_runner.o",
        "shapes.slang",
        "//backends/cpu",
        "@llvm//:ld.lld",
        "@qemu//:aarch64",
    ],
    env = plugin_env(["cpu"]) | {
        "LLD": "$(rootpath @llvm//:ld.lld)",
        "QEMU": "$(rootpath @qemu//:aarch64)",
        "RUNNER": "$(rootpath arm_runner.o)",
    },
    deps = [
        "//backends/cpu:loaded_object",
        "//backends/cpu/launch:launcher",
        "//compiler",
        "//ir/interpret",
        "//ir/text",
        "//support",
        "//support:files",
        "//support:status_macros",
        "//tests/harness",
        "@abseil//:strings",
        "@googletest//:gtest_main",
    ],
)

genrule(
    name = "arm_runner",
    srcs = [
        "arm/runner.c",
        "//backends/cpu/launch:abi.h",
        "//backends/cpu/launch:features.c",
        "//backends/cpu/launch:features.h",
        "//backends/cpu/launch:include/argot/cpu.h",
    ],
    outs = ["arm_runner.o"],
    cmd = "$(CC) --no-default-config --target=aarch64-linux-gnu -Wall -Wextra -Werror -O1 " +
          "-ffreestanding -nostdlib -r -fuse-ld=lld -I. -Ibackends/cpu/launch/include " +
          "$(location arm/runner.c) $(location //backends/cpu/launch:features.c) -o $@",
    toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
)

# Nothing links this. It gives editors and clang-tidy a compile command for the file.
cc_library(
    name = "arm_runner_for_tools",
    srcs = ["arm/runner.c"],
    copts = ["-ffreestanding"],
    linkstatic = True,
    deps = ["//backends/cpu/launch:abi"],
)

kernel_test(
    name = "kernels_test",
    srcs = [
        "arm/kernels.slang",
        "long_block.slang",
        "pointers.slang",
        "regions.ir",
        "shapes.slang",
        "//backends/llvm/simt:kernels",
    ],
    target = "cpu",
)
