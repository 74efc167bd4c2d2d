#!/usr/bin/env python3
"""Records what ART's verifier says about a dex file that is damaged one byte at a time.

    scripts/record_dex_faults.py testdata/validate/good.dex > testdata/validate/faults.tsv

Needs Android 11's `dexdump` on PATH. Prints the first few changes that give each kind of message, as
offset, new byte and message. Changes that crash ART, or make it print a control character or an address,
are left out.
"""

import re
import struct
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from pathlib import Path

CHECKSUM_AT, SUMMED_FROM, FIELDS_FROM = 8, 12, 0x20
EXAMPLES = 2


def verdict(dex: bytearray, folder: str) -> str | None:
    struct.pack_into("<I", dex, CHECKSUM_AT, zlib.adler32(dex[SUMMED_FROM:]))
    Path(folder, "x.dex").write_bytes(dex)
    run = subprocess.run(["dexdump", "-c", "x.dex"], cwd=folder, capture_output=True, check=False)
    if run.returncode == 0:
        return "ok"
    logged = re.fullmatch(rb"dexdump E [^\]]*\] ([ -~]*Failure to verify[ -~]*[!-~])\n", run.stderr)
    # A NUL ends the log line at an opening quote.
    return logged[1].decode() if logged and not re.search(rb"[ (]'$|0x[0-9a-f]{9}", logged[1]) else None


def main() -> None:
    good = Path(sys.argv[1]).read_bytes()
    seen: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for offset, old in enumerate(good[FIELDS_FROM:], FIELDS_FROM):
            for new in sorted({0, 0x7F, 0xFF, (old - 1) % 256, *(old ^ 1 << bit for bit in range(8))} - {old}):
                dex = bytearray(good)
                dex[offset] = new
                if message := verdict(dex, folder):
                    kind = re.sub(r"'.*'|\(L.*\)|Lp/.*|-?\b(0x)?[0-9a-f]+\b", "", message.replace("'x.dex'", ""))
                    seen[kind] += 1
                    if seen[kind] <= EXAMPLES:
                        print(f"{offset:x}\t{new:x}\t{message}")


if __name__ == "__main__":
    main()
