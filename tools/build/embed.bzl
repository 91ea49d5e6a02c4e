"""Puts the bytes of files in a C++ library."""

_HEADER = """#pragma once

#include <string_view>

namespace {namespace} {{

{declarations}
}}  // namespace {namespace}
"""

_SOURCE = """#include "{header}"

namespace {namespace} {{

{definitions}
}}  // namespace {namespace}
"""

_DEFINITION = """std::string_view {function}() {{
  alignas(16) static const unsigned char kBytes[] = {{
#embed <{path}> suffix(,)
      0}};
  return {{reinterpret_cast<const char*>(kBytes), sizeof(kBytes) - 1}};
}}
"""

def _embed_sources_impl(ctx):
    functions = {function: target.files.to_list()[0] for target, function in ctx.attr.files.items()}
    ctx.actions.write(ctx.outputs.header, _HEADER.format(
        namespace = ctx.attr.namespace,
        declarations = "".join(["std::string_view {}();\n".format(name) for name in functions]),
    ))
    ctx.actions.write(ctx.outputs.source, _SOURCE.format(
        header = ctx.outputs.header.short_path,
        namespace = ctx.attr.namespace,
        definitions = "\n".join([
            _DEFINITION.format(function = name, path = file.path)
            for name, file in functions.items()
        ]),
    ))

_embed_sources = rule(
    implementation = _embed_sources_impl,
    attrs = {
        "files": attr.label_keyed_string_dict(allow_files = True),
        "header": attr.output(),
        "namespace": attr.string(),
        "source": attr.output(),
    },
)

def cc_embed(name, namespace, files, **kwargs):
    """A library whose header, NAME.h, declares a `std::string_view Function()` for each file.

    The bytes are aligned to 16 and followed by a zero that the view leaves out.

    Args:
      name: The library's name.
      namespace: The C++ namespace of the functions.
      files: Maps each function's name to the label of its file.
      **kwargs: For the cc_library.
    """
    _embed_sources(
        name = name + "_sources",
        files = {label: function for function, label in files.items()},
        header = name + ".h",
        namespace = namespace,
        source = name + ".cc",
    )
    native.cc_library(
        name = name,
        srcs = [name + ".cc"],
        hdrs = [name + ".h"],
        copts = ["--embed-dir=.", "-Wno-c23-extensions"],
        textual_hdrs = files.values(),
        **kwargs
    )
