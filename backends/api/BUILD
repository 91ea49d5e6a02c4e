package(default_visibility = ["//visibility:public"])

exports_files(["exports.lds"])

# The public headers.
cc_library(
    name = "sdk",
    hdrs = glob(["include/argot/*"]),
    includes = ["include"],
)
