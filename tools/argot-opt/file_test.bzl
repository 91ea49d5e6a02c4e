"""Tests that are files of IR cases; file_test.cc gives their format."""

def ir_file_test(name, files):
    """Runs the cases in `files`. `bazel run` it with `-- --update` to rewrite the expectations."""
    native.cc_test(
        name = name,
        size = "small",
        args = ["$(rootpath %s)" % path for path in files],
        data = files,
        deps = ["//tools/argot-opt:file_test"],
    )
