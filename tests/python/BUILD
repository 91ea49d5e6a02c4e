load("//python:defs.bzl", "argot_python_test")

[
    argot_python_test(
        name = name + "_test",
        data = ["testing.py"],
        main = name + "_test.py",
        targets = [
            "cpu",
            "spirv",
        ],
        torch = name in ("autograd", "torch"),
    )
    for name in [
        "autograd",
        "launch",
        "map",
        "matmul",
        "module",
        "torch",
    ]
]

cc_binary(
    name = "libmock_probe.so",
    testonly = True,
    srcs = ["mock_probe.cc"],
    linkopts = ["-Wl,-z,undefs"],
    linkshared = True,
    deps = ["//backends/llvm/simt/testing:mock_gpu"],
)

argot_python_test(
    name = "cuda_test",
    data = [
        "testing.py",
        ":libmock_probe.so",
        "//backends/ptx:libmock_cuda.so",
    ],
    main = "cuda_test.py",
    targets = ["llvm/simt/simulator"],
)

sh_test(
    name = "wheel_test",
    srcs = ["@nanobind//:python"],
    args = [
        "-B",
        "$(rootpath wheel_test.py)",
    ],
    data = [
        "wheel_test.py",
        "//examples:saxpy.slang",
        "//python:wheel",
        "@torch//:python",
    ],
    tags = ["needs_plain_build"],
)
