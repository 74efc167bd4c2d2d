#!/usr/bin/env python3
"""Fills fuzz/corpus with a first set of inputs for each target, all taken from testdata."""

import hashlib
import io
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

FUZZ = Path(__file__).resolve().parent
SEPARATOR = b"\n--8<--\n"
LARGEST = 48 << 10

Seeds = Iterator[tuple[str, bytes]]


def seeds(name: str, content: bytes) -> Seeds:
    """Each target that a file suits, with the file as that target takes it."""
    if content.startswith(b"dex\n"):
        yield from ((target, content) for target in ("dex", "linker", "verifier"))
        if b"<clinit>" in content:
            yield "interpreter", content
    elif content.startswith((b"\x7fELF", b"pro\0")):
        yield "native", content
    elif name.endswith(".class"):
        yield "class_file", name.removesuffix(".class").encode() + SEPARATOR + content
    elif name.endswith(".toml"):
        content = re.sub(rb'"[^"\n]*\.(dex|jar)"', b'"a.dex"', content)
        yield "text", re.sub(rb'"[^"\n]*\.apk"', b'"b.apk"', content)
    elif b" -> " in content and name.endswith((".txt", ".map")):
        yield "text", content
    elif content.startswith(b"PK"):
        yield "archive", content
        yield from seeds_inside(content)


def seeds_inside(content: bytes) -> Seeds:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        entries = {name: archive.read(name) for name in archive.namelist()}
    except (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError):
        return  # Damaged on purpose.
    table = b"".join(data for name, data in entries.items() if name.endswith(("resources.arsc", "resources.pb")))
    for name, data in entries.items():
        if name.endswith("AndroidManifest.xml"):
            yield "manifest", data + SEPARATOR + table
        yield from seeds(name, data)


def runtime_image() -> bytes:
    """A JDK's `lib/modules` with one class, as no real one is small."""
    strings = b"\0java.base\0java/lang\0Object\0class\0"
    location = bytes([1 << 3, 1, 2 << 3, 11, 3 << 3, 21, 4 << 3, 28, 7 << 3, 4, 0])
    index = struct.pack("<9I", 0xCAFEDADA, 1 << 16, 0, 1, 1, len(location), len(strings), 0, 0)
    return index + location + strings + b"code"


def main() -> None:
    files = (path for path in (FUZZ.parent / "testdata").rglob("*") if path.is_file())
    found = [seed for path in files for seed in seeds(path.name, path.read_bytes())]
    kept = [(path.parent.name, path.read_bytes()) for path in FUZZ.parent.glob("testdata/fuzz/*/*")]
    for target, content in [*found, *kept, ("class_file", runtime_image())]:
        if len(content) <= LARGEST:
            folder = FUZZ / "corpus" / target
            folder.mkdir(parents=True, exist_ok=True)
            (folder / hashlib.sha1(content).hexdigest()).write_bytes(content)


if __name__ == "__main__":
    main()
