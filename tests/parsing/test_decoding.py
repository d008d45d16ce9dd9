import pytest

from filinglake.errors import UnreadableInputError
from filinglake.parsing.formats import decode

TEXTS = ["id,question\r\n1,Nestlé's revenue?\r\n2,收入\r\n", "Société’s net sales — €5 million\n"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", TEXTS)
def test_unicode_text_comes_back_whole(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_text_saved_on_windows():
    assert decode(TEXTS[1].encode("cp1252")) == TEXTS[1]


@pytest.mark.parametrize("stray", [b"\x81", b"\x9d"])
def test_a_byte_that_fits_no_encoding_costs_only_itself(stray):
    assert decode(TEXTS[1].encode() + stray) == TEXTS[1] + "\ufffd"


def test_binary_data_is_refused():
    with pytest.raises(UnreadableInputError, match="no filing format"):
        decode(bytes(range(256)))
