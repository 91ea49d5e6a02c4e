"""Compiles kernels ahead of time, for a C or C++ program."""

def _compile_impl(ctx):
    arguments = ctx.actions.args()
    arguments.add(ctx.file.src)
    arguments.add_all(["-target", "cpu", "-module-name", ctx.attr.module_name])
    arguments.add_all(ctx.attr.architectures, before_each = "-arch")
    arguments.add_all(["-o", ctx.outputs.object, "-header", ctx.outputs.header])
    arguments.add_all(ctx.attr.flags)
    ctx.actions.run(
        executable = ctx.executable._argotc,
        arguments = [arguments],
        inputs = [ctx.file.src, ctx.file._plugin] + ctx.files.imports,
        outputs = [ctx.outputs.object, ctx.outputs.header],
        env = {"ARGOT_PLUGIN_PATH": "/proc/self/cwd/" + ctx.file._plugin.dirname},
        mnemonic = "ArgotCompile",
    )

_compile = rule(
    implementation = _compile_impl,
    attrs = {
        "architectures": attr.string_list(),
        "flags": attr.string_list(),
        "header": attr.output(),
        "imports": attr.label_list(allow_files = True),
        "module_name": attr.string(),
        "object": attr.output(),
        "src": attr.label(allow_single_file = True),
        # The build runs where its programs do, so one build of the compiler serves both.
        "_argotc": attr.label(default = "//tools:argotc", executable = True, cfg = "target"),
        "_plugin": attr.label(default = "//backends/cpu", allow_single_file = True),
    },
)

def argot_cpu_library(
        name,
        src,
        imports = [],
        architectures = ["x86-64-v2", "x86-64-v3", "x86-64-v4"],
        flags = [],
        **kwargs):
    """A library whose header, NAME.h, has a function NAME_ENTRY for each entry point of `src`.

    Args:
      name: The library's name, and its module's.
      src: A .slang or .hlsl file.
      imports: The files that it includes or imports.
      architectures: Those to make a version for. A launch takes the best that can run.
      flags: More flags for argotc.
      **kwargs: For the cc_library.
    """
    _compile(
        name = name + "_object",
        src = src,
        architectures = architectures,
        flags = flags,
        header = name + ".h",
        imports = imports,
        module_name = name,
        object = name + ".pic.o",
    )
    native.cc_library(
        name = name,
        srcs = [name + ".pic.o"],
        hdrs = [name + ".h"],
        linkstatic = True,
        deps = [Label("//backends/cpu/launch")],
        **kwargs
    )
