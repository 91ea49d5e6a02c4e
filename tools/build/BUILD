exports_files([
    "install.sh",
    "package.sh",
    "private_runtime.py",
])

# What build systems read in the installed tree.
filegroup(
    name = "installed",
    srcs = glob(["installed/**"]),
    visibility = ["//:__pkg__"],
)
