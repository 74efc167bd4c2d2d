"""Run with `python3 -m unittest discover scripts`."""

import contextlib
import gzip
import io
import struct
import tempfile
import unittest
import zipfile
from pathlib import Path

import update_boot_table
from boot_table import table

BEFORE = """\
L lib - -
C a/Gone 1 1 - java/lang/Object - sdk -
C a/Hidden 1 24 - java/lang/Object - hidden -
C a/Library 1 1 - java/lang/Object - lib:lib -
C a/View 11 1 - java/lang/Object - sdk -
F MODE ? 9? 36 - approx
M dropped ()V 1 1 - -
M secret ()V 1 1 - hidden
M shown ()V 1 1 - 33:11
C java/lang/Object 1 1 - - - sdk -
"""

AFTER = """\
L lib - -
C a/Gone 1 1 ~37 java/lang/Object - sdk -
C a/Hidden 601 37 - java/lang/Object - sdk early=33
C a/Library 1 1 - java/lang/Object - lib:lib -
C a/View 1 1 - java/lang/Object a/Hidden@37 sdk 33:11
F MODE I 9? 36 - 37:19
M <init> ()V 10001 37 - -
M dropped ()V 1 1 ~37 -
M inherited ()V 1 30 - -
M secret ()V 1 1 - hidden
M shown ()V 1 1 - 33:11,37:11
C java/lang/Object 1 1 - - - sdk -
"""

API_VERSIONS = """<api version="4"><class name="a/View" since="1">
<field name="MODE" since="36.1"/><method name="inherited()V" since="30"/></class></api>"""

Member = tuple[int, str, str]


def class_file(name: str, flags: int, parents: list[str], members: list[Member]) -> bytes:
    """`parents` is the superclass, then the interfaces."""
    pool: list[bytes] = []

    def utf8(text: str) -> int:
        pool.append(struct.pack(">BH", 1, len(text)) + text.encode())
        return len(pool)

    def cls(text: str) -> int:
        pool.append(struct.pack(">BH", 7, utf8(text)))
        return len(pool)

    words = [flags, cls(name), cls(parents[0]) if parents else 0, len(parents[1:]), *map(cls, parents[1:])]
    for are_methods in (False, True):
        chosen = [member for member in members if member[2].startswith("(") == are_methods]
        words.append(len(chosen))
        for member_flags, member_name, descriptor in chosen:
            words += [member_flags, utf8(member_name), utf8(descriptor), 0]
    header = struct.pack(">IHHH", 0xCAFEBABE, 0, 52, len(pool) + 1)
    return header + b"".join(pool) + struct.pack(f">{len(words) + 1}H", *words, 0)


class UpdateTest(unittest.TestCase):
    def setUp(self) -> None:
        self.platform = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.table = self.platform / "table.gz"
        self.table.write_bytes(gzip.compress(BEFORE.replace(" ", "\t").encode()))
        (self.platform / "source.properties").write_text("AndroidVersion.ApiLevel=37\n")
        (self.platform / "api-versions.xml").write_text(API_VERSIONS)
        view = [(0x19, "MODE", "I"), (1, "<init>", "()V"), (0x11, "shown", "()V"), (2, "own", "()V")]
        classes: dict[str, tuple[int, list[str], list[Member]]] = {
            "java/lang/Object": (0x21, [], []),
            "a/Base": (0x20, ["java/lang/Object"], [(1, "inherited", "()V")]),
            "a/Hidden": (0x601, ["java/lang/Object"], []),
            "a/Library": (0x31, ["java/lang/Object"], []),
            "a/View": (0x21, ["a/Base", "a/Hidden"], view),
        }
        with zipfile.ZipFile(self.platform / "android.jar", "w") as jar:
            for name, parts in classes.items():
                jar.writestr(f"{name}.class", class_file(name, *parts))

    def update(self, *options: str) -> str:
        """The table afterwards, with spaces for tabs."""
        with contextlib.redirect_stdout(io.StringIO()):
            update_boot_table.main([str(self.platform), "--table", str(self.table), *options])
        return gzip.decompress(self.table.read_bytes()).decode().replace("\t", " ")

    def test_a_new_release_is_merged_once(self) -> None:
        self.assertEqual(self.update(), AFTER)
        self.assertEqual(self.update(), AFTER)

    def test_a_dry_run_writes_nothing(self) -> None:
        self.assertEqual(self.update("--dry-run"), BEFORE)

    def test_an_older_sdk_removes_nothing_and_changes_no_parent(self) -> None:
        after = self.update("--api", "30")
        self.assertNotIn("~", after)
        self.assertNotIn("@", after)

    def test_the_real_table_is_written_as_it_was_read(self) -> None:
        text = gzip.decompress(update_boot_table.TABLE.read_bytes()).decode()
        self.assertTrue(table.render(table.parse(text)) == text)
