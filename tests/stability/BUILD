load("//tools/build:python_test.bzl", "python_test")

package(default_testonly = True)

# Copies of the headers as version 1 had them.
FROZEN_HEADERS = glob(["v1/**/*.h"])

cc_binary(
    name = "argot-old.so",
    srcs = ["v1/plugin.c"] + FROZEN_HEADERS,
    copts = [
        "-std=c99",
        "-Wno-unused-parameter",
    ],
    includes = ["v1"],
    linkshared = True,
)

cc_binary(
    name = "no_symbol.so",
    srcs = ["no_symbol.c"],
    linkshared = True,
)

python_test(
    name = "layout_test",
    size = "small",
    data = FROZEN_HEADERS + [
        "//backends/api:public_headers",
        "//backends/cpu/launch:abi.h",
        "//backends/cpu/launch:include/argot/cpu.h",
        "//ir/portable:include/argot/ir.h",
        "//runtime/api:public_headers",
        "@llvm//:clang",
    ],
    env = {"CLANG": "$(rootpath @llvm//:clang)"},
    main = "layout_test.py",
)

python_test(
    name = "plugins_test",
    size = "small",
    data = [
        ":argot-old.so",
        ":no_symbol.so",
        "//examples/minimal_backend:census",
        "//tests/kit:broken",
        "//tests/tools:testing.py",
        "//tools:argot-run",
        "//tools:argotc",
    ],
    env = {"PYTHONPATH": "tests/tools"},
    main = "plugins_test.py",
)

cc_test(
    name = "stored_ir_test",
    size = "small",
    srcs = ["stored_ir_test.cc"],
    data = [
        "v1/module.bin",
        "v1/module.ir",
    ],
    deps = [
        "//backends/api:sdk",
        "//ir/portable",
        "//ir/text",
        "//support:files",
        "//tests/kit:later_ir",
        "@googletest//:gtest",
    ],
)
