"""Quarter turns of a page, so that text set sideways can be laid out as if upright."""

from filinglake.parsing.blocks import Block, Box, texts_of


def turn_to_upright(direction: tuple[float, float]) -> int:
    """The clockwise turn, in degrees, that comes nearest to making text run left to right."""
    across, down = direction
    if abs(across) >= abs(down):
        return 0 if across > 0 else 180
    return 270 if down > 0 else 90


def turned(box: Box, turn: int, width: float, height: float) -> Box:
    """Where a box is after its page, of this size, is turned clockwise."""
    left, top, right, bottom = box
    for _ in range(turn % 360 // 90):
        left, top, right, bottom = height - bottom, left, height - top, right
        width, height = height, width
    return left, top, right, bottom


def turn_boxes(blocks: list[Block], turn: int, width: float, height: float) -> None:
    for text in texts_of(blocks):
        text.box = text.box and turned(text.box, turn, width, height)
