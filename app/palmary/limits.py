"""The most that the service accepts."""

UPLOAD_BYTES = 64 << 20
BODY_BYTES = 1 << 20  # of a call that takes no images
HEADER_BYTES = 128 << 10
BODY_SECONDS = 120
IMAGES = 32
SAMPLES = 100  # of one palm in one band
FORM_FIELDS = 100
JSON_VALUES = 20_000
METADATA_BYTES = 16 << 10
METADATA_DEPTH = 16
TEXT_CHARACTERS = 128
TOP = 100
PAGE = 1000
