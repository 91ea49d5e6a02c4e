package(default_visibility = [
    "//backends/amdgpu:__pkg__",
    "//backends/llvm:__subpackages__",
    "//backends/ptx:__pkg__",
])

cc_library(
    name = "arguments",
    srcs = ["arguments.cc"],
    hdrs = ["arguments.h"],
    deps = [
        "//ir",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "choose_architecture",
    hdrs = ["choose_architecture.h"],
    deps = [
        "//backends/api:sdk",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "device",
    srcs = [
        "device.cc",
        "driver.cc",
    ],
    hdrs = [
        "device.h",
        "driver.h",
    ],
    linkopts = ["-ldl"],
    deps = [
        ":arguments",
        "//backends/api:sdk",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "occupancy",
    hdrs = ["occupancy.h"],
)

cc_library(
    name = "kernel_report",
    srcs = ["kernel_report.cc"],
    hdrs = ["kernel_report.h"],
    deps = [
        ":arguments",
        ":occupancy",
        "//backends/api:sdk",
        "//backends/llvm:inspection",
        "//ir",
        "@abseil//:strings",
    ],
)

cc_library(
    name = "target",
    srcs = [
        "context.h",
        "control_flow.cc",
        "control_flow.h",
        "limits.cc",
        "limits.h",
        "lower.cc",
        "lower.h",
        "memory.cc",
        "memory.h",
        "operations.cc",
        "operations.h",
        "regions.cc",
        "regions.h",
        "steering.cc",
        "steering.h",
        "target.cc",
        "unrolling.cc",
        "unrolling.h",
        "waves.cc",
        "waves.h",
    ],
    hdrs = [
        "dialect.h",
        "target.h",
    ],
    deps = [
        ":arguments",
        ":kernel_report",
        "//backends/api:builtin",
        "//backends/api:sdk",
        "//backends/llvm:elementwise",
        "//backends/llvm:unit",
        "//ir",
        "//support",
        "@abseil//:flat_hash_map",
        "@abseil//:flat_hash_set",
        "@abseil//:strings",
        "@llvm//:core",
    ],
)

filegroup(
    name = "kernels",
    srcs = glob(["testdata/*"]),
    visibility = [
        "//backends:__subpackages__",
        "//tests:__subpackages__",
    ],
)
