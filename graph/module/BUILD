load("//tools/build:embed.bzl", "cc_embed")

# Only text, which the compiler carries so that `import argot.graph` needs no file.
cc_embed(
    name = "text",
    files = {
        "Aggregate": "graph/aggregate.slang",
        "Attention": "graph/attention.slang",
        "Cells": "graph/cells.slang",
        "Dense": "graph/dense.slang",
        "Gradients": "graph/gradients.slang",
        "Graph": "graph.slang",
        "Nearest": "graph/nearest.slang",
        "Packed": "graph/packed.slang",
        "Phases": "graph/phases.slang",
        "Pieces": "graph/pieces.slang",
        "Reducers": "graph/reducers.slang",
        "Relations": "graph/relations.slang",
    },
    namespace = "argot::graph::text",
)

cc_library(
    name = "module",
    hdrs = ["files.h"],
    visibility = ["//compiler:__pkg__"],
    deps = [":text"],
)
