"""Scanned pages read by Tesseract."""

import os
import re
import shutil
import subprocess
from statistics import median
from xml.etree import ElementTree

from filinglake.errors import UnreadableInputError
from filinglake.parsing.layout.fragments import Fragment
from filinglake.parsing.pdf.document import PdfPage

DOTS_PER_INCH = 300
LEAST_CONFIDENCE = 40
"""Of 100, on average over a line. Below it are the "words" that Tesseract sees in photographs."""
LEGIBLE_CONFIDENCE = 60
"""A page whose words average less is tried the other ways up."""
UPRIGHT_HEIGHT = 3
"""No upright line, not even a lone `1`, is more times as high as it is wide."""
LARGER_TYPE = 1.4
"""Sizes are estimates. Smaller differences would break a paragraph at every line."""
PAGE_SECONDS = 120

_LINE_CLASSES = {"ocr_line", "ocr_header", "ocr_caption", "ocr_textfloat"}
_RULE_CHARACTERS = "|_=~"
_DOUBLED_DOLLAR = re.compile(r"^(?:§\$|\$[§$])")
"""Tesseract often sees two signs in a `$` that stands apart from its number."""


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


def recognise(page: PdfPage) -> dict[int, list[Fragment]]:
    """A fragment for each word, under the clockwise turn that sets the page upright."""
    attempts = []
    for extra in (0, 90, 270, 180):
        turn = (page.rotation + extra) % 360
        picture, scale = page.picture(DOTS_PER_INCH, turn)
        lines = _run_tesseract(picture)
        scores = [score for line in lines for score in _confidences(line)]
        attempts.append((sum(score > LEGIBLE_CONFIDENCE for score in scores), turn, lines, scale))
        if not scores or sum(scores) > LEGIBLE_CONFIDENCE * len(scores):
            break
    _, turn, lines, scale = max(attempts, key=lambda attempt: attempt[0])
    legible = [line for line in lines if median(_confidences(line)) >= LEAST_CONFIDENCE]
    fragments = _fragments(legible, scale) if legible else []
    return {turn: fragments} if fragments else {}


def _run_tesseract(picture: bytes) -> list[ElementTree.Element]:
    command = ["tesseract", "-", "-", "--dpi", str(DOTS_PER_INCH), "-c", "tessedit_create_hocr=1"]
    # Its threads spin, and a build already runs one reader on each core.
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    try:
        process = subprocess.run(
            command, input=picture, capture_output=True, env=environment, timeout=PAGE_SECONDS
        )
        reason = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    except subprocess.TimeoutExpired:
        process, reason = None, f"it took over {PAGE_SECONDS} s"
    if process is None or process.returncode:
        raise UnreadableInputError(
            f"Tesseract failed on a scanned page ({reason}). Check that its English data is "
            "installed, or set parsing.ocr=false to leave scanned pages unread."
        )
    elements = ElementTree.fromstring(process.stdout).iter()
    return [line for line in elements if line.get("class") in _LINE_CLASSES and len(line)]


def _properties(element: ElementTree.Element) -> dict[str, list[float]]:
    """hOCR keeps them in the title: `bbox 8 13 123 16; x_wconf 96`."""
    fields = (field.split() for field in element.get("title", "").split(";"))
    return {name: [float(value) for value in values] for name, *values in fields}


def _confidences(line: ElementTree.Element) -> list[float]:
    """Tesseract reads vertical text by itself, but its boxes are no use for layout."""
    left, top, right, bottom = _properties(line)["bbox"]
    sideways = bottom - top > UPRIGHT_HEIGHT * (right - left)
    return [0 if sideways else _properties(word)["x_wconf"][0] for word in line]


def _fragments(lines: list[ElementTree.Element], scale: float) -> list[Fragment]:
    measures = [_properties(line) for line in lines]
    widest = sorted(measures, key=lambda line: line["bbox"][0] - line["bbox"][2])
    skew = median(line.get("baseline", [0])[0] for line in widest[: len(widest) // 4 + 1])
    usual_size = median(line["x_size"][0] for line in measures)
    fragments = []
    for line, measure in zip(lines, measures, strict=True):
        start, _, end, bottom = measure["bbox"]
        slope, offset = measure.get("baseline", (0, 0))
        middle = (start + end) / 2
        baseline = bottom + offset + slope * (middle - start) - skew * middle
        size = (
            measure["x_size"][0] if measure["x_size"][0] > LARGER_TYPE * usual_size else usual_size
        )
        for word in line:
            if text := "".join(word.itertext()).strip().strip(_RULE_CHARACTERS):
                left, _, right, _ = (edge + skew * baseline for edge in _properties(word)["bbox"])
                # A font's size is a tenth more than its height from descender to ascender.
                points = (left / scale, right / scale, baseline / scale, 1.1 * size / scale)
                fragments.append(Fragment(_DOUBLED_DOLLAR.sub("$", text), *points))
    return fragments
