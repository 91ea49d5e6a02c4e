"""Tests what a target depends on."""

_LabelsInfo = provider("A target and all that it depends on.", fields = ["labels"])

_EDGES = ["actual", "data", "deps", "hdrs", "implementation_deps", "srcs", "textual_hdrs"]

def _labels_impl(target, ctx):
    children = []
    for edge in _EDGES:
        value = getattr(ctx.rule.attr, edge, None) or []
        children += value if type(value) == "list" else [value]
    return [_LabelsInfo(labels = depset(
        [target.label] + [child.label for child in children],
        transitive = [child[_LabelsInfo].labels for child in children if _LabelsInfo in child],
    ))]

_labels = aspect(implementation = _labels_impl, attr_aspects = _EDGES)

def _is_under(label, folder):
    repository = "@" + label.workspace_name if label.workspace_name else ""
    return "{}//{}/".format(repository, label.package).startswith(folder.rstrip("/") + "/")

def _dependency_test_impl(ctx):
    labels = ctx.attr.target[_LabelsInfo].labels.to_list()
    problems = []
    for folder in ctx.attr.never:
        found = [label for label in labels if _is_under(label, folder)]
        problems += ["depends on {}".format(label) for label in found[:3]]
    for folder in ctx.attr.needs:
        if not [label for label in labels if _is_under(label, folder)]:
            problems.append("depends on nothing in " + folder)

    lines = ["echo '{} {}'".format(ctx.attr.target.label, problem) for problem in problems]
    ctx.actions.write(
        ctx.outputs.executable,
        "\n".join(["#!/bin/sh"] + lines + ["exit {}\n".format(1 if problems else 0)]),
        is_executable = True,
    )

dependency_test = rule(
    implementation = _dependency_test_impl,
    doc = "Checks the graph without building the target. Folders are like //ir or @llvm.",
    attrs = {
        "needs": attr.string_list(doc = "Folders that it reaches, which shows that the walk works."),
        "never": attr.string_list(doc = "Folders that it must not reach."),
        "target": attr.label(aspects = [_labels]),
    },
    test = True,
)
