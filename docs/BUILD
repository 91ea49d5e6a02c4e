exports_files([
    "portable-ir.md",
    "writing-a-backend.md",
])
