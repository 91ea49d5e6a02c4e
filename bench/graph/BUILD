load("//python:defs.bzl", "argot_python_binary")

SIMULATOR = "llvm/simt/simulator"

FILES = [
    "messages.slang",
    "twins.cc",
    "//bench/python:method.py",
] + glob(
    ["*.py"],
    exclude = [
        "check.py",
        "race.py",
    ],
)

ENV = {"PYTHONPATH": "python:bench/python"}

argot_python_binary(
    name = "graph",
    data = FILES,
    env = ENV,
    main = "race.py",
    torch = True,
    visibility = ["//bench:__pkg__"],
)

argot_python_binary(
    name = "check",
    testonly = True,
    data = FILES + [
        "//backends/amdgpu",
        "//backends/ptx",
        "//backends/{}:amdgpu".format(SIMULATOR),
    ],
    env = ENV,
    main = "check.py",
    targets = [
        SIMULATOR,
        "cpu",
        "spirv",
    ],
    torch = True,
)

# Nothing links this. It gives editors and clang-tidy a compile command for the file.
cc_library(
    name = "twins_for_tools",
    srcs = ["twins.cc"],
    copts = [
        "-fopenmp",
        "-Wno-psabi",
        "-Wno-pass-failed",
    ],
    linkstatic = True,
)
