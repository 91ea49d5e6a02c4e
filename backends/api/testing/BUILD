load("//backends/api:plugin.bzl", "argot_plugin")

argot_plugin(
    name = "echo",
    testonly = True,
    srcs = ["echo_plugin.c"],
    copts = [
        "-std=c99",
        "-pedantic",
        # A struct that ends in padding could grow without its size showing it.
        "-Wpadded",
    ],
    visibility = ["//visibility:public"],
)
