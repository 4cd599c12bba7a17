"""A file's bytes as UTF-8, whatever it is compressed or encoded with."""

import codecs
import io
import os
import re
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from sys import version_info
from typing import Protocol

DECOMPRESSORS = {
    ".gz": "isal.igzip",
    ".zst": "compression.zstd" if version_info >= (3, 14) else "backports.zstd",
    ".xz": "lzma",
    ".bz2": "bz2",
}
_CAREFUL_BYTES = 512
ESCAPE = b"\x1b"
_COLOUR = re.compile(rb"\x1b\[[0-9;?]*[A-Za-z]")


class Content(Protocol):
    damage: str | None
    """Why reading ended early."""

    def read(self, offset: int, size: int) -> bytes:
        """`size` bytes from `offset` on, or fewer at the end."""


class PlainContent:
    """The file as long as it was when it was opened."""

    def __init__(self, descriptor: int, size: int) -> None:
        self._descriptor = descriptor
        self._size = size
        self.damage: str | None = None
        self.start = 0
        """Past the hole that truncating leaves when the writer keeps its offset."""
        with suppress(OSError):
            self.start = min(os.lseek(descriptor, 0, os.SEEK_DATA), size)

    def read(self, offset: int, size: int) -> bytes:
        size = max(min(size, self._size - offset), 0)
        data = os.pread(self._descriptor, size, offset)
        if len(data) < size:
            self.damage = "It was truncated during the search. Search again."
        return data


class DecodedContent:
    """Cheap to read forwards. Going back before the last read starts over."""

    def __init__(self, descriptor: int, suffix: str, encoding: str) -> None:
        self._descriptor = descriptor
        self._suffix = suffix
        self._encoding = encoding
        self.damage: str | None = None
        self._chunk_bytes = 2**20
        self._offset, self._kept = 0, b""
        self._start_over()

    def read(self, offset: int, size: int) -> bytes:
        if offset < self._offset:
            self._start_over()
        parts, end = [self._kept], self._offset + len(self._kept)
        while end < offset + size and (chunk := self._next_chunk(offset + size - end)):
            if end <= offset:
                parts, self._offset = [], end
            parts.append(chunk)
            end += len(chunk)
        if self.damage and self._chunk_bytes > _CAREFUL_BYTES:
            # The read that met the damage lost what came before it.
            self._chunk_bytes = _CAREFUL_BYTES
            self._start_over()
            return self.read(offset, size)
        if skip := min(offset - self._offset, len(parts[0])):
            parts[0], self._offset = parts[0][skip:], self._offset + skip
        self._kept = b"".join(parts)
        return self._kept[:size]

    def _start_over(self) -> None:
        file = io.FileIO(self._descriptor, closefd=False)
        file.seek(0)
        module = DECOMPRESSORS.get(self._suffix)
        self._stream = import_module(module).open(file) if module else io.BufferedReader(file)
        self._decoder = codecs.getincrementaldecoder(self._encoding)(errors="replace")
        self._offset, self._kept = 0, b""

    def _next_chunk(self, size: int) -> bytes:
        try:
            chunk: bytes = self._stream.read1(min(max(size, 64), self._chunk_bytes))
            return chunk if is_utf8(self._encoding) else self._decoder.decode(chunk).encode()
        except Exception as error:  # noqa: BLE001 - each decompressor has errors of its own
            self.damage = f"It is damaged or cut off, and was read up to there: {error}."
            return b""


def open_content(descriptor: int, size: int, path: Path, encoding: str) -> Content:
    if size and (path.suffix in DECOMPRESSORS or not is_utf8(encoding)):
        return DecodedContent(descriptor, path.suffix, encoding)
    return PlainContent(descriptor, size)


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig", "ascii")


def clean(data: bytes) -> bytes:
    """`data` without colours, NULs, CRs and a byte order mark. Every line stays a line."""
    if ESCAPE in data:
        data = _COLOUR.sub(b"", data)
    if b"\0" in data or b"\r" in data:
        data = data.translate(None, b"\0\r")
    return data.removeprefix(codecs.BOM_UTF8)
