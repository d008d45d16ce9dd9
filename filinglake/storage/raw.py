"""The raw store: each distinct file, compressed, under its content hash."""

import pyarrow as pa

from filinglake.storage.files import LakeFiles


def put_raw(files: LakeFiles, content_hash: str, data: bytes) -> None:
    if not files.exists(_path(content_hash)):
        files.write(_path(content_hash), pa.compress(data, "zstd", asbytes=True))


def get_raw(files: LakeFiles, content_hash: str) -> bytes:
    stored = pa.BufferReader(files.read(_path(content_hash)))
    return bytes(pa.CompressedInputStream(stored, "zstd").read())


def _path(content_hash: str) -> str:
    return f"raw/{content_hash[:2]}/{content_hash}.zst"
