cc_library(
    name = "frontend",
    srcs = [
        "declarations.cc",
        "declarations.h",
        "frontend.cc",
        "module_loader.cc",
    ],
    hdrs = [
        "frontend.h",
        "module_loader.h",
    ],
    implementation_deps = [
        "//support:blame",
        "@nlohmann_json//:json",
    ],
    visibility = [
        "//compiler:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//frontend/check",
        "//frontend/core",
        "//frontend/lex",
        "//frontend/lower",
        "//frontend/parse",
        "//frontend/preprocess",
        "//ir",
        "//ir:derivatives",
        "//support",
        "@abseil//:flat_hash_map",
        "@abseil//:strings",
    ],
)

filegroup(
    name = "errors",
    srcs = glob(["testdata/*.errors"]),
    visibility = ["//tests:__subpackages__"],
)

cc_test(
    name = "frontend_test",
    size = "small",
    srcs = ["frontend_test.cc"],
    data = [":errors"],
    deps = [
        ":frontend",
        "//ir/text:print",
        "//ir/verify",
        "@abseil//:strings",
        "@googletest//:gtest_main",
    ],
)
