load("//python:defs.bzl", "argot_python_binary")

exports_files(
    ["method.py"],
    visibility = ["//bench:__subpackages__"],
)

argot_python_binary(
    name = "python",
    data = [
        "cases.py",
        "method.py",
    ],
    main = "main.py",
    torch = True,
)
