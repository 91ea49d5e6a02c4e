workspace(name = "argot")

load("//third_party:repositories.bzl", "argot_repositories")

argot_repositories()

register_toolchains("@toolchain//:toolchain")
