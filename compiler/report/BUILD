load("//tools/build:embed.bzl", "cc_embed")

package(default_visibility = [
    "//compiler:__subpackages__",
    "//runtime:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

# The host's share of collecting, during a compilation.
cc_library(
    name = "observer",
    srcs = ["observer.cc"],
    hdrs = ["observer.h"],
    deps = [
        "//compiler:program",
        "//ir",
        "//ir/text:print",
        "//passes:remarks",
        "//passes/lanes",
        "//support",
        "@abseil//:flat_hash_map",
    ],
)

cc_embed(
    name = "page",
    files = {
        "PageHtml": "page.html",
        "PageScript": "page.js",
        "PageStyle": "page.css",
    },
    namespace = "argot::compiler",
)

cc_library(
    name = "report",
    srcs = [
        "findings.cc",
        "findings.h",
        "json.cc",
        "report.cc",
        "text.cc",
    ],
    hdrs = ["report.h"],
    deps = [
        ":page",
        "//backends/api:host",
        "//backends/api:sdk",
        "//compiler:program",
        "//passes/lanes:kernel_analysis",
        "//support",
        "@abseil//:flat_hash_map",
        "@abseil//:str_format",
        "@abseil//:strings",
        "@nlohmann_json//:json",
    ],
)
