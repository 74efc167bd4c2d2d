#!/usr/bin/env python3
"""Rewrites data/jdk-names.txt, by which dexload knows a JDK's names when no JDK is given."""

import argparse
import gzip
import subprocess
from pathlib import Path

DATA = Path(__file__).resolve().parent.parent / "data"


def jdk_classes(home: Path) -> set[str]:
    """The top-level classes, without the sun and jdk trees, which dexload knows by prefix."""
    command = [str(home / "bin/jimage"), "list", str(home / "lib/modules")]
    files = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    names = {file.removesuffix(".class") for file in files if file.endswith(".class") and "/" in file}
    return {name for name in names if "$" not in name and not name.startswith(("sun/", "jdk/"))}


def public_java_classes() -> set[str]:
    with gzip.open(DATA / "boot-api.tsv.gz", "rt", encoding="utf-8") as table:
        rows = [line.split("\t") for line in table if line.startswith("C\tjava/")]
    return {row[1] for row in rows if row[7] == "sdk"}


def package(name: str) -> str:
    return name[: name.rindex("/") + 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homes", nargs="+", type=Path, metavar="JDK_HOME", help="JDK 9 or later")
    classes = {name for home in parser.parse_args().homes for name in jdk_classes(home)}
    in_table = public_java_classes()
    shared = {package(name) for name in in_table}
    names = {name if package(name) in shared else package(name) for name in classes - in_table}
    (DATA / "jdk-names.txt").write_text("".join(f"{name}\n" for name in sorted(names)), "utf-8", newline="\n")


if __name__ == "__main__":
    main()
