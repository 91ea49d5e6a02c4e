"""Gathers built files in one folder."""

def _links_impl(ctx):
    links = []
    for file in ctx.files.srcs:
        link = ctx.actions.declare_file(ctx.attr.folder + "/" + file.basename)
        ctx.actions.symlink(output = link, target_file = file)
        links.append(link)
    return [DefaultInfo(files = depset(links), runfiles = ctx.runfiles(links))]

links = rule(
    implementation = _links_impl,
    doc = "Links each file of `srcs` into `folder`, under the package's output folder.",
    attrs = {
        "folder": attr.string(mandatory = True),
        "srcs": attr.label_list(allow_files = True),
    },
)
