#!/usr/bin/env python3
"""Updates the SDK part of data/boot-api.tsv.gz from an installed SDK platform, and says what changed.

scripts/update_boot_table.py "$ANDROID_HOME/platforms/android-37"
"""

import argparse
import gzip
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from boot_table import sdk, table
from boot_table.merge import Merge

TABLE = Path(__file__).resolve().parent.parent / "data/boot-api.tsv.gz"
EXAMPLES = 5


def update(options: argparse.Namespace) -> None:
    before = gzip.decompress(options.table.read_bytes()).decode()
    merge = Merge(table.parse(before), sdk.read(options.platform, options.api))
    merge.run()
    dated = "with" if merge.sdk.histories else "without"
    print(f"API {merge.level}: {len(merge.sdk.stubs)} classes, {dated} api-versions.xml")
    for kind, labels in sorted(merge.changes.items()):
        print(f"{kind}: {len(labels)}")
        for label in sorted(labels)[: None if options.verbose else EXAMPLES]:
            print(f"    {label}")
    after = table.render(merge.table)
    if after == before:
        print("The table needs no change.")
    elif not options.dry_run:
        options.table.write_bytes(gzip.compress(after.encode(), mtime=0))
        print(f"Wrote {options.table}.")


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("platform", type=Path, help="a platforms/android-N folder, or an android.jar")
    parser.add_argument("--api", type=int, help="its API level (default: from source.properties)")
    parser.add_argument("--table", type=Path, default=TABLE, help="the table to update")
    parser.add_argument("--dry-run", action="store_true", help="only say what differs")
    parser.add_argument("--verbose", action="store_true", help=f"list every difference, not {EXAMPLES} of each kind")
    try:
        update(parser.parse_args(arguments))
    except (OSError, ValueError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main(sys.argv[1:])
