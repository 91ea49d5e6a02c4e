load("//python:defs.bzl", "argot_python_binary")

argot_python_binary(
    name = "python",
    data = ["cases.py"],
    main = "main.py",
    torch = True,
)
