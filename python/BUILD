package(default_visibility = [
    "//bench:__subpackages__",
    "//examples:__subpackages__",
    "//graph:__subpackages__",
    "//tests:__subpackages__",
])

# The suffix of each extension, by the build of nanobind that it has.
ABIS = {
    "abi3": "abi3",
    "cpython-311": "cpython-311-x86_64-linux-gnu",
}

[
    cc_binary(
        name = "argot/_native.{}.so".format(suffix),
        srcs = glob([
            "native/*.cc",
            "native/*.h",
        ]),
        additional_linker_inputs = ["native/exports.lds"],
        linkopts = [
            "-Wl,--version-script=$(location native/exports.lds)",
            # Python supplies its own symbols.
            "-Wl,-z,undefs",
        ],
        linkshared = True,
        deps = [
            "//graph",
            "//runtime/api",
            "@nanobind//:" + abi,
        ],
    )
    for abi, suffix in ABIS.items()
]

# The package. Put this folder on PYTHONPATH, as defs.bzl does.
filegroup(
    name = "package",
    srcs = glob(
        ["argot/**"],
        exclude = ["**/__pycache__/**"],
    ),
    data = ["argot/_native.{}.so".format(suffix) for suffix in ABIS.values()],
)

sh_binary(
    name = "wheel",
    srcs = ["@python"],
    args = [
        "-B",
        "$(rootpath packaging/make_wheel.py)",
    ],
    data = [
        "packaging/_argot_tools.py",
        "packaging/make_wheel.py",
        ":package",
        "//:README.md",
        "//:install",
        "//:pyproject.toml",
        "@nanobind//:LICENSE",
    ],
)
