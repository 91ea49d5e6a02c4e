"""Runs Python's unittest with the environment's interpreter."""

def python_test(name, main, data = [], **kwargs):
    native.sh_test(
        name = name,
        srcs = ["@python"],
        args = ["-B", "$(rootpath {})".format(main)],
        data = data + [main],
        **kwargs
    )
