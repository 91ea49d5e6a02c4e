load("//python:defs.bzl", "argot_python_binary", "argot_python_test")

[
    make(
        name = name + suffix,
        data = [name + ".slang"],
        main = name + ".py",
        torch = True,
    )
    for name in [
        "diffusion",
        "pagerank",
        "training",
    ]
    for suffix, make in {
        "": argot_python_binary,
        "_test": argot_python_test,
    }.items()
]
