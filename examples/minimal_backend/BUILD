load("//backends/api:plugin.bzl", "argot_plugin")

package(default_visibility = ["//tests:__subpackages__"])

exports_files(["census.c"])

argot_plugin(
    name = "census",
    srcs = ["census.c"],
    copts = [
        "-std=c99",
        "-pedantic",
    ],
)
