load("//backends/api:plugin.bzl", "argot_plugin")

package(default_visibility = ["//tests:__subpackages__"])

SOURCES = glob([
    "*.cc",
    "*.h",
])

# A third party builds it with CMakeLists.txt, as //tests/sdk:installed_test does.
argot_plugin(
    name = "opencl",
    srcs = SOURCES,
)

filegroup(
    name = "project",
    srcs = SOURCES + ["CMakeLists.txt"],
)
