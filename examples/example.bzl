"""An example is a program, and also a test."""

load("//third_party:vulkan/testing.bzl", "VULKAN_TEST_ENV")

def example(name, kernel, deps = []):
    """Declares NAME, which runs NAME.cc, and NAME_test, which does so on lavapipe.

    Args:
      name: The program's name.
      kernel: The file that it compiles.
      deps: More libraries.
    """
    plugins = {"ARGOT_PLUGIN_PATH": "/proc/self/cwd/lib/argot"}
    native.cc_binary(
        name = name,
        srcs = [name + ".cc"],
        data = [kernel, "//:plugins"],
        env = plugins,
        deps = deps + [":example", "//support:status_macros", "@abseil//:strings"],
    )
    native.sh_test(
        name = name + "_test",
        size = "small",
        srcs = [name],
        env = plugins | VULKAN_TEST_ENV,
    )
