"""Runs kernel files on a simulated GPU, with the interpreter as the oracle."""

_SIMULATOR = "backends/llvm/simt/simulator"

# The target and wave size of each. sm_75 lacks the instruction that reduces, and for sm_120 the
# backend takes vectors apart.
_MACHINES = {
    "gfx1201": ("amdgpu", 32),
    "gfx942": ("amdgpu", 64),
    "sm_120": ("ptx", 32),
    "sm_75": ("ptx", 32),
    "sm_90": ("ptx", 32),
}

def simulated_test(name, srcs, architectures = _MACHINES.keys(), data = [], **kwargs):
    """Like kernel_test, with a test NAME_ARCHITECTURE for each architecture.

    Args:
      name: The name of the suite of all of them.
      srcs: .slang, .hlsl or .ir files.
      architectures: Which to simulate.
      data: Files that the kernels include or bind.
      **kwargs: For each cc_test.
    """
    for architecture in architectures:
        target, wave_size = _MACHINES[architecture]
        native.cc_test(
            name = "{}_{}".format(name, architecture),
            args = ["--target=" + target, "--device-wave-size={}".format(wave_size)] +
                   ["$(rootpaths {})".format(src) for src in srcs],
            data = srcs + data + ["//backends/" + target, "//{}:{}".format(_SIMULATOR, target)],
            env = {"ARGOT_PLUGIN_PATH": "/proc/self/cwd/" + _SIMULATOR, "SIMULATED_ARCH": architecture},
            deps = ["//tests/harness:kernel_test_main"],
            **kwargs
        )
    native.test_suite(name = name, tests = ["{}_{}".format(name, each) for each in architectures])
