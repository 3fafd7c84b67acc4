"""Limits on input, all well above what real dumps and patterns reach. docs/limits.md lists them."""

# Protobuf cannot hold a larger message; bigger models keep their weights in other files.
BINARY_BYTES = 2**31
TEXT_BYTES = 2**30
UNPACKED_BYTES = 2**30
# Regions in regions, and brackets in brackets.
NESTING = 100
RESULTS_PER_OP = 100_000

DIM_TEXT_LENGTH = 2_000
DIM_TERMS = 1_000
DIM_DEGREE = 64

PATTERN_BYTES = 2**20
PATTERN_OPS = 200
PATTERN_VARIANTS = 256
