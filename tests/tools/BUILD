load("//tests/harness:kernel_test.bzl", "plugin_env")
load("//third_party:vulkan/testing.bzl", "VULKAN_TEST_ENV")
load("//tools/build:python_test.bzl", "python_test")

exports_files(
    ["testing.py"],
    visibility = ["//tests:__subpackages__"],
)

ECHO = "api/testing"

python_test(
    name = "argotc_test",
    data = [
        "testing.py",
        "//backends/amdgpu",
        "//backends/api/testing:echo",
        "//backends/cpu",
        "//backends/ptx",
        "//backends/spirv",
        "//tools:argotc",
    ],
    env = plugin_env([
        "amdgpu",
        "cpu",
        "ptx",
        "spirv",
        ECHO,
    ]),
    main = "argotc_test.py",
)

python_test(
    name = "argot_run_test",
    data = [
        "testing.py",
        "//backends/api/testing:echo",
        "//backends/cpu",
        "//backends/spirv",
        "//tools:argot-run",
    ],
    env = plugin_env([
        "cpu",
        "spirv",
        ECHO,
    ]),
    main = "argot_run_test.py",
)

python_test(
    name = "check_and_compare_test",
    data = [
        "testing.py",
        "//backends/api/testing:echo",
        "//backends/cpu",
        "//backends/spirv",
        "//bench/cpu:kernels",
        "//examples:kernels",
        "//tools:argot-run",
    ],
    env = plugin_env([
        "cpu",
        "spirv",
        ECHO,
    ]),
    main = "check_and_compare_test.py",
)

python_test(
    name = "cache_test",
    data = [
        "testing.py",
        "//backends/cpu",
        "//backends/spirv",
        "//tools:argot-run",
        "//tools:argotc",
    ],
    env = plugin_env([
        "cpu",
        "spirv",
    ]),
    main = "cache_test.py",
)

python_test(
    name = "argot_bench_test",
    data = [
        "testing.py",
        "//backends/cpu",
        "//backends/spirv",
        "//tools:argot-bench",
        "//tools:argotc",
        "@llvm//:llvm-mca",
    ],
    env = {"MCA": "$(rootpath @llvm//:llvm-mca)"} | plugin_env([
        "cpu",
        "spirv",
    ]),
    main = "argot_bench_test.py",
)

python_test(
    name = "ahead_of_time_test",
    data = [
        "testing.py",
        "//backends/api/testing:echo",
        "//backends/cpu",
        "//backends/cpu/launch:include/argot/cpu.h",
        "//backends/cpu/launch:libargot-cpu.so",
        "//tools:argot-run",
        "//tools:argotc",
        "@llvm//:clang",
    ],
    env = {"CLANG": "$(rootpath @llvm//:clang)"} | plugin_env([
        "cpu",
        ECHO,
    ]),
    main = "ahead_of_time_test.py",
    tags = ["needs_plain_build"],
)

python_test(
    name = "printf_test",
    data = [
        "testing.py",
        "//backends/amdgpu",
        "//backends/cpu",
        "//backends/llvm/simt/simulator:amdgpu",
        "//backends/llvm/simt/simulator:ptx",
        "//backends/ptx",
        "//backends/spirv",
        "//tools:argot-run",
        "//tools:argotc",
    ],
    env = plugin_env([
        "llvm/simt/simulator",
        "cpu",
        "spirv",
    ]),
    main = "printf_test.py",
)

python_test(
    name = "texture_test",
    data = [
        "testing.py",
        "//backends/cpu",
        "//backends/spirv",
        "//tools:argot-run",
    ],
    env = plugin_env([
        "cpu",
        "spirv",
    ]),
    main = "texture_test.py",
)

python_test(
    name = "install_test",
    data = [
        "testing.py",
        "//:install",
        "@llvm//:llvm-nm",
    ],
    env = VULKAN_TEST_ENV | {"NM": "$(rootpath @llvm//:llvm-nm)"},
    main = "install_test.py",
)

python_test(
    name = "parameters_test",
    data = [
        "parameters.cases",
        "testing.py",
        "//backends/spirv",
        "//tools:argot-run",
        "//tools:argotc",
    ],
    env = plugin_env(["spirv"]),
    main = "parameters_test.py",
)

python_test(
    name = "report_test",
    data = [
        "report_lanes.slang",
        "testing.py",
        "//backends/amdgpu",
        "//backends/cpu",
        "//backends/ptx",
        "//backends/spirv",
        "//examples:kernels",
        "//tools:argot-run",
        "//tools:argotc",
    ],
    env = plugin_env([
        "amdgpu",
        "cpu",
        "ptx",
        "spirv",
    ]),
    main = "report_test.py",
)

python_test(
    name = "report_metrics_test",
    data = [
        "testing.py",
        "//backends/amdgpu",
        "//backends/cpu",
        "//backends/ptx",
        "//backends/spirv",
        "//tools:argotc",
        "@cuda//:cuobjdump",
        "@cuda//:nvdisasm",
        "@cuda//:ptxas",
        "@llvm//:llvm-objdump",
        "@llvm//:llvm-readelf",
    ],
    env = {
        "CUOBJDUMP": "$(rootpath @cuda//:cuobjdump)",
        "NVDISASM": "$(rootpath @cuda//:nvdisasm)",
        "OBJDUMP": "$(rootpath @llvm//:llvm-objdump)",
        "PTXAS": "$(rootpath @cuda//:ptxas)",
        "READELF": "$(rootpath @llvm//:llvm-readelf)",
    } | plugin_env([
        "amdgpu",
        "cpu",
        "ptx",
        "spirv",
    ]),
    main = "report_metrics_test.py",
)
