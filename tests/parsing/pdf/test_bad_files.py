import random

import pymupdf
import pytest

from filinglake.errors import UnreadableInputError
from tests.parsing.pdf.sheets import STATEMENT, Sheet, read, values

CIPHERS = [
    pymupdf.PDF_ENCRYPT_RC4_128,
    pymupdf.PDF_ENCRYPT_AES_128,
    pymupdf.PDF_ENCRYPT_AES_256,
]


@pytest.fixture(scope="module")
def pdf():
    return Sheet().statement().pdf


def test_an_empty_file_is_refused():
    with pytest.raises(UnreadableInputError, match="empty"):
        read(b"")


@pytest.mark.parametrize("share", [0.01, 0.3, 0.6, 0.9, 0.99])
def test_a_truncated_file_is_refused(pdf, share):
    data = pdf.tobytes()
    with pytest.raises(UnreadableInputError, match="truncated"):
        read(data[: int(share * len(data))])


def test_padding_around_a_whole_file_is_harmless(pdf):
    assert values(*read(b"\r\n" + pdf.tobytes() + bytes(500)).tables) == STATEMENT


@pytest.mark.parametrize("cipher", CIPHERS)
def test_a_file_that_needs_a_password_is_refused(pdf, cipher):
    with pytest.raises(UnreadableInputError, match="password-protected"):
        read(pdf.tobytes(encryption=cipher, user_pw="reader", owner_pw="owner"))


@pytest.mark.parametrize("cipher", CIPHERS)
def test_an_encrypted_file_that_opens_without_a_password_is_read(pdf, cipher):
    assert values(*read(pdf.tobytes(encryption=cipher, owner_pw="owner")).tables) == STATEMENT


def test_a_page_whose_content_is_damaged_is_named():
    pdf = Sheet(Sheet().statement().pdf).statement().pdf
    pdf[1].clean_contents()
    (number,) = pdf[1].get_contents()
    pdf.update_stream(number, pdf.xref_stream(number), compress=True)
    stream = pdf.xref_stream_raw(number)
    with pytest.raises(UnreadableInputError, match="damaged on page 2"):
        read(pdf.tobytes().replace(stream, stream[:20] + b"\xff" * (len(stream) - 20)))


def test_random_damage_is_read_or_refused_and_prints_nothing(pdf, capfd):
    chance, whole, refused = random.Random(0), pdf.tobytes(no_new_id=True), 0
    for _ in range(100):
        data = bytearray(whole)
        for _ in range(12):
            data[chance.randrange(10, len(data))] = chance.randrange(256)
        try:
            assert len(read(bytes(data), ocr=False).pages) == 1
        except UnreadableInputError:
            refused += 1
    assert 0 < refused < 100
    assert capfd.readouterr() == ("", "")
