load("//tools/build:dependency_test.bzl", "dependency_test")

BACKENDS = [
    "amdgpu",
    "cpu",
    "ptx",
    "spirv",
]

HOST_ONLY = [
    "//compiler",
    "//frontend",
    "//runtime",
    "//tools",
]

[
    dependency_test(
        name = backend + "_stands_alone_test",
        size = "small",
        needs = [
            "//backends/api",
            "@spirv_headers" if backend == "spirv" else "@llvm",
        ],
        never = HOST_ONLY + ["//backends/" + other for other in BACKENDS if other != backend] + ([
            "//backends/llvm",
            "@llvm",
        ] if backend == "spirv" else []),
        target = "//backends/" + backend,
    )
    for backend in BACKENDS
]

[
    dependency_test(
        name = tool + "_links_no_backend_test",
        size = "small",
        needs = ["//frontend"],
        never = ["//backends/" + backend for backend in BACKENDS] + ["@llvm"],
        target = "//tools:" + tool,
    )
    for tool in [
        "argot-run",
        "argotc",
    ]
]

dependency_test(
    name = "sdk_exposes_no_library_test",
    size = "small",
    needs = ["//ir/portable"],
    never = [
        "//passes",
        "//support",
        "@abseil",
    ],
    target = "//backends/api:sdk",
)

dependency_test(
    name = "runtime_needs_no_frontend_test",
    size = "small",
    needs = ["//backends/api"],
    never = [
        "//frontend",
        "//passes",
    ],
    target = "//runtime",
)
