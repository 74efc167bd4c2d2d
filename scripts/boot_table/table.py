"""The rows of boot-api.tsv."""

from dataclasses import dataclass, field

UNKNOWN = "?"


@dataclass
class Facts:
    """The columns that classes and members share."""

    flags: str
    since: int
    removed: str = "-"
    notes: list[str] = field(default_factory=list)

    def is_listed_at(self, level: int) -> bool:
        return self.since <= level and (self.removed == "-" or level < int(self.removed.lstrip("~")))

    def sightings(self) -> dict[int, int]:
        """The flags at those levels that have other flags than the usual ones."""
        pairs = (note.split(":") for note in self.notes if ":" in note)
        return {int(level): int(flags, 16) for level, flags in pairs}

    def set_sightings(self, sightings: dict[int, int]) -> None:
        others = [note for note in self.notes if ":" not in note]
        self.notes = [f"{level}:{flags:x}" for level, flags in sorted(sightings.items())] + others


# "F" or "M", name, descriptor.
MemberKey = tuple[str, str, str]


@dataclass
class Class:
    facts: Facts
    superclasses: list[str]
    interfaces: list[str]
    tier: str
    members: dict[MemberKey, Facts] = field(default_factory=dict)


@dataclass
class Table:
    library_lines: list[str] = field(default_factory=list)
    classes: dict[str, Class] = field(default_factory=dict)

    def all_facts(self) -> list[Facts]:
        return [facts for cls in self.classes.values() for facts in (cls.facts, *cls.members.values())]


def parse(text: str) -> Table:
    table = Table()
    for line in text.splitlines():
        match line.split("\t"):
            case ["L", *_]:
                table.library_lines.append(line)
            case ["C", name, flags, since, removed, superclasses, interfaces, tier, notes]:
                facts = Facts(flags, int(since), removed, _split(notes))
                cls = table.classes[name] = Class(facts, _split(superclasses), _split(interfaces), tier)
            case ["F" | "M" as kind, name, descriptor, flags, since, removed, notes] if table.classes:
                cls.members[kind, name, descriptor] = Facts(flags, int(since), removed, _split(notes))
            case _:
                raise ValueError(f"malformed row in the table: {line!r}")
    return table


def render(table: Table) -> str:
    lines = list(table.library_lines)
    for name, cls in sorted(table.classes.items()):
        lines.append(_row(("C", name), cls.facts, _join(cls.superclasses), _join(cls.interfaces), cls.tier))
        lines.extend(_row(key, cls.members[key]) for key in sorted(cls.members))
    return "".join(f"{line}\n" for line in lines)


def _row(key: tuple[str, ...], facts: Facts, *columns: str) -> str:
    return "\t".join([*key, facts.flags, str(facts.since), facts.removed, *columns, _join(facts.notes)])


def _split(column: str) -> list[str]:
    return [] if column == "-" else column.split(",")


def _join(items: list[str]) -> str:
    return ",".join(items) or "-"
