"""What an installed SDK platform says: its android.jar, and its api-versions.xml if it has one."""

import io
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from .table import MemberKey

PUBLIC, PROTECTED, STATIC, FINAL, INTERFACE, ABSTRACT = 0x1, 0x4, 0x8, 0x10, 0x200, 0x400
BRIDGE, NATIVE_VARARGS, ANNOTATION, ENUM, CONSTRUCTOR = 0x1040, 0x180, 0x2000, 0x4000, 0x10000
CLASS_FLAGS = PUBLIC | FINAL | INTERFACE | ABSTRACT | ANNOTATION | ENUM
MEMBER_FLAGS = PUBLIC | PROTECTED | STATIC | FINAL | ABSTRACT | ENUM

UTF8, CLASS, LONG, DOUBLE = 1, 7, 5, 6
CONSTANT_SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4}


@dataclass
class Stub:
    """A class of android.jar, with its public and protected members."""

    flags: int
    superclass: str | None
    interfaces: list[str]
    members: dict[MemberKey, int]


@dataclass
class History:
    """The levels at which a class, and each parent, field and method that is listed for it, arrived."""

    since: int
    parts: dict[str, int] = field(default_factory=dict)

    def of_member(self, key: MemberKey) -> int | None:
        kind, name, descriptor = key
        return self.parts.get(name if kind == "F" else name + descriptor)


@dataclass
class Sdk:
    level: int
    stubs: dict[str, Stub]
    histories: dict[str, History]


def read(platform: Path, level: int | None) -> Sdk:
    jar = platform / "android.jar" if platform.is_dir() else platform
    with zipfile.ZipFile(jar) as archive:
        files = (name for name in archive.namelist() if name.endswith(".class"))
        stubs = {name.removesuffix(".class"): _read_stub(archive.read(name)) for name in files}
    if "java/lang/Object" not in stubs:
        raise ValueError(f"{jar} is not an android.jar: it has no java.lang.Object")
    places = (jar.with_name("api-versions.xml"), jar.parent / "data/api-versions.xml")
    histories = next((_read_histories(place) for place in places if place.is_file()), {})
    return Sdk(level or _read_level(jar.with_name("source.properties")), _public_view(stubs), histories)


def _public_view(stubs: dict[str, Stub]) -> dict[str, Stub]:
    """The public classes, each with the parents and members that it gets through package-private superclasses."""
    public = {name: stub for name, stub in stubs.items() if stub.flags & PUBLIC}
    for stub in public.values():
        while stub.superclass in stubs and stub.superclass not in public:
            hidden = stubs[stub.superclass]
            inherited = {key: flags for key, flags in hidden.members.items() if not flags & CONSTRUCTOR}
            stub.superclass, stub.members = hidden.superclass, inherited | stub.members
            stub.interfaces += hidden.interfaces
        stub.interfaces = sorted({name for name in stub.interfaces if name in public})
    return public


def _read_level(properties: Path) -> int:
    text = properties.read_text("utf-8") if properties.is_file() else ""
    if not (found := re.search(r"^AndroidVersion\.ApiLevel=(\d+)", text, re.MULTILINE)):
        raise ValueError(f"{properties} does not give the SDK's API level: pass --api")
    if re.search(r"^AndroidVersion\.CodeName=(?!REL\b)\w", text, re.MULTILINE):
        raise ValueError(f"{properties} describes a preview, whose API level is the last release's: pass --api")
    return int(found[1])


def _read_histories(path: Path) -> dict[str, History]:
    def since(element: ElementTree.Element, default: int) -> int:
        # A minor release, such as 36.1, counts as its major one.
        return int(element.get("since", str(default)).partition(".")[0])

    histories = {}
    for cls in ElementTree.parse(path).iter("class"):
        level = since(cls, 1)
        histories[cls.attrib["name"]] = History(level, {part.attrib["name"]: since(part, level) for part in cls})
    return histories


def _read_stub(class_file: bytes) -> Stub:
    stream = io.BytesIO(class_file)

    def number(size: int = 2) -> int:
        return int.from_bytes(stream.read(size), "big")

    stream.seek(8)
    texts: dict[int, str] = {}
    class_names: dict[int, int] = {}
    index, count = 1, number()
    while index < count:
        tag = number(1)
        if tag == UTF8:
            texts[index] = stream.read(number()).decode(errors="replace")
        elif tag == CLASS:
            class_names[index] = number()
        else:
            stream.read(CONSTANT_SIZES[tag])
        index += 2 if tag in (LONG, DOUBLE) else 1

    flags, _, superclass = number(), number(), number()
    interfaces = [texts[class_names[number()]] for _ in range(number())]
    members: dict[MemberKey, int] = {}
    for kind in "FM":
        for _ in range(number()):
            member_flags, name, descriptor = number(), texts[number()], texts[number()]
            for _ in range(number()):
                number()
                stream.read(number(4))
            if member_flags & (PUBLIC | PROTECTED):
                members[kind, name, descriptor] = _table_flags(member_flags, name)
    return Stub(flags & CLASS_FLAGS, texts[class_names[superclass]] if superclass else None, interfaces, members)


def _table_flags(flags: int, name: str) -> int:
    # A native method with variable arguments is how MethodHandle marks a polymorphic signature.
    pairs = sum(pair for pair in (BRIDGE, NATIVE_VARARGS) if flags & pair == pair)
    return flags & MEMBER_FLAGS | pairs | (CONSTRUCTOR if name == "<init>" else 0)
