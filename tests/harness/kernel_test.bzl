"""Runs kernel files on a target, with the interpreter as the oracle."""

load("//third_party:vulkan/testing.bzl", "VULKAN_TEST_ENV")

def plugin_env(targets):
    """The `env` of a test that loads the plugins of `targets`, which must be in its `data`."""

    # The loader takes only absolute paths, and Bazel gives none for a test's folder.
    env = {"ARGOT_PLUGIN_PATH": ":".join(["/proc/self/cwd/backends/" + target for target in targets])}
    return env | (VULKAN_TEST_ENV if "spirv" in targets else {})

def kernel_test(name, target, srcs, compile_for = None, wave_size = None, data = [], env = {}, **kwargs):
    """A test with one case for each that the files describe (see kernel_case.h).

    Args:
      name: The test's name.
      target: A built-in backend, or "interpreter".
      srcs: .slang, .hlsl or .ir files.
      compile_for: An architecture. If given, the cases are only compiled.
      wave_size: For the cases that state none, on a target that lets a kernel choose.
      data: Files that the kernels include or bind.
      env: More environment variables.
      **kwargs: For the cc_test.
    """
    plugins = [] if target == "interpreter" else [target]
    args = ["--target=" + target]
    if compile_for:
        args.append("--compile-for=" + compile_for)
    if wave_size:
        args.append("--wave-size={}".format(wave_size))
    if target == "spirv":
        bits = (VULKAN_TEST_ENV | env)["LP_NATIVE_VECTOR_WIDTH"]
        args.append("--device-wave-size={}".format(int(bits) // 32))
    native.cc_test(
        name = name,
        args = args + ["$(rootpaths {})".format(src) for src in srcs],
        data = srcs + data + ["//backends/" + plugin for plugin in plugins],
        env = plugin_env(plugins) | env,
        deps = ["//tests/harness:kernel_test_main"],
        **kwargs
    )
