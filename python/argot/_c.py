"""Constants of argot/argot.h, without their prefix. They are never renumbered."""

STATUS_INVALID, STATUS_OUT_OF_MEMORY = 1, 4
BUILD_REPORT, BUILD_CHECK_ONLY, BUILD_MASK_SURPLUS = 2, 16, 32
COMPILE_UNCHECKED = 1
FP_MODES = ("default", "precise", "fast")
PART_WARNINGS_JSON, PART_DECLARATIONS = 4, 8
PART_REPORT, PART_REPORT_JSON, PART_REPORT_HTML = 5, 6, 7
DEVICE_HOST_MEMORY, DEVICE_FLAT_MEMORY = 1, 8
VALUE_BYTES, VALUE_BUFFER, VALUE_MEMORY, VALUE_IMAGE, VALUE_SAMPLER = 0, 1, 3, 4, 5
TEXTURE_ARRAYED, TEXTURE_WRITABLE = 1, 2
TEXTURE_SHAPES = ("1d", "2d", "3d", "cube")
FILTERS = ("nearest", "linear")
ADDRESS_MODES = ("clamp", "repeat", "mirror", "border")
COMPARISONS = (
    "never",
    "less",
    "equal",
    "less_equal",
    "greater",
    "not_equal",
    "greater_equal",
    "always",
)
