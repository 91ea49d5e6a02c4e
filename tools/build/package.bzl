"""Makes a tarball of the installed tree."""

def _tarball_impl(ctx):
    ctx.actions.run(
        executable = ctx.executable._script,
        arguments = [ctx.executable.installer.path, ctx.outputs.out.path],
        tools = [ctx.attr.installer[DefaultInfo].files_to_run],
        outputs = [ctx.outputs.out],
        use_default_shell_env = True,
        # It is large, and changes with every commit.
        execution_requirements = {"no-cache": ""},
        mnemonic = "ArgotPackage",
    )

tarball = rule(
    implementation = _tarball_impl,
    attrs = {
        # A genrule would build all of Argot a second time, as a tool.
        "installer": attr.label(executable = True, cfg = "target"),
        "out": attr.output(),
        "_script": attr.label(
            default = "//tools/build:package.sh",
            allow_single_file = True,
            executable = True,
            cfg = "exec",
        ),
    },
)
