load("//tools/build:python_test.bzl", "python_test")

python_test(
    name = "package_test",
    data = [
        "//:package",
        "//examples:saxpy.slang",
        "//examples/embedding:files",
        "@llvm//:llvm-nm",
    ],
    env = {"NM": "$(rootpath @llvm//:llvm-nm)"},
    main = "package_test.py",
    tags = ["needs_plain_build"],
)
