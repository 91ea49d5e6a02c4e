load("//python:defs.bzl", "argot_python_binary")

argot_python_binary(
    name = "graph",
    data = [
        "messages.slang",
        "twins.cc",
        "//bench/python:method.py",
    ] + glob(
        ["*.py"],
        exclude = ["race.py"],
    ),
    env = {"PYTHONPATH": "python:bench/python"},
    main = "race.py",
    torch = True,
    visibility = ["//bench:__pkg__"],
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
