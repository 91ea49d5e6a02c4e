load("//python:defs.bzl", "argot_python_binary")

[
    argot_python_binary(
        name = name,
        data = [
            "local_graph.py",
            "//bench/python:method.py",
        ],
        env = {"PYTHONPATH": "python:bench/python"},
        main = name + ".py",
        torch = True,
    )
    for name in [
        "out_of_core",
        "ranks",
    ]
]
