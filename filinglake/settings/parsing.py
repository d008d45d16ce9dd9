"""How files are read, and the limits past which they are refused."""

from pydantic import PositiveFloat, PositiveInt

from filinglake.settings.section import Section


class ParsingSettings(Section):
    ocr: bool = True
    """Read scanned PDF pages with Tesseract, where it is installed."""
    max_file_mb: PositiveInt = 1024
    """The largest file, after unpacking."""
    max_unpack_ratio: PositiveInt = 200
    """How many times its own size an archive may unpack to, once that is over 256 MB."""
    max_nesting: PositiveInt = 6
    """The most layers of packing around a file. A `.tar.gz` is two."""
    timeout_seconds: PositiveFloat = 900
    """The longest that one file may take to read."""
    memory_mb: PositiveInt = 6144
    """The most memory that reading one file may take. Enforced on Linux."""
