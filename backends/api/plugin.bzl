"""Links a backend plugin."""

def argot_plugin(name, target = None, srcs = [], deps = [], copts = [], linkopts = [], **kwargs):
    """Builds argot-TARGET.so, which exports argot_backend and nothing else.

    Args:
      name: The label for the plugin's file.
      target: The name that users pass to -target. By default `name`.
      srcs: Sources, one of which defines argot_backend.
      deps: Libraries, which are linked statically and hidden.
      copts: More flags for the compiler.
      linkopts: More flags for the linker.
      **kwargs: Attributes that all rules have.
    """
    library = "argot-{}.so".format(target or name)
    exports = "//backends/api:exports.lds"
    native.cc_binary(
        name = library,
        srcs = srcs,
        additional_linker_inputs = [exports],
        copts = copts,
        linkopts = linkopts + ["-Wl,--version-script=$(location {})".format(exports), "-Wl,-z,defs"],
        linkshared = True,
        deps = deps + ["//backends/api:sdk"],
        **kwargs
    )
    native.filegroup(name = name, srcs = [library], **kwargs)
