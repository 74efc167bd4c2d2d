"""Brings the table's SDK rows into line with one SDK. Library rows, and rows that stay hidden, are kept."""

import re
from collections import defaultdict
from dataclasses import replace

from .sdk import ABSTRACT, FINAL, INTERFACE, PROTECTED, PUBLIC, STATIC, History, Sdk, Stub
from .table import UNKNOWN, Class, Facts, MemberKey, Table

# The last release whose hidden API the table's sources list.
LAST_HIDDEN_SURVEY = 33
LINKING_FLAGS = PUBLIC | PROTECTED | STATIC | FINAL | INTERFACE | ABSTRACT


class Merge:
    """Changes `table` in place. `changes` lists the rows that differ, by the kind of difference."""

    def __init__(self, table: Table, sdk: Sdk) -> None:
        self.table, self.sdk, self.level = table, sdk, sdk.level
        self.changes: dict[str, list[str]] = defaultdict(list)
        everything = table.all_facts()
        # An older SDK cannot speak for the releases after it.
        self.is_newest = sdk.level >= max((facts.since for facts in everything), default=0)
        self.sighted_levels = {level for facts in everything for level in facts.sightings()}

    def run(self) -> None:
        for name, stub in self.sdk.stubs.items():
            if name not in self.table.classes or not self.table.classes[name].tier.startswith("lib:"):
                self.merge_class(name, stub)
        for name, cls in self.table.classes.items():
            if cls.tier == "sdk" and name not in self.sdk.stubs:
                self.retire(name, cls.facts)

    def merge_class(self, name: str, stub: Stub) -> None:
        history = self.sdk.histories.get(name)
        since = history.since if history else None
        cls = self.table.classes.get(name)
        if cls and cls.tier == "sdk":
            self.update(name, cls.facts, stub.flags, since)
            self.merge_parents(name, cls, stub, history)
            self.merge_members(name, cls, stub, history, self.level)
        else:
            facts = self.publish(name, stub.flags, since or self.level, cls.facts if cls else None)
            superclasses = [stub.superclass] if stub.superclass else []
            interfaces = [self.dated(parent, history, facts.since, facts.since) for parent in stub.interfaces]
            cls = self.table.classes[name] = Class(facts, superclasses, interfaces, "sdk")
            self.merge_members(name, cls, stub, history, facts.since)

    def merge_parents(self, name: str, cls: Class, stub: Stub, history: History | None) -> None:
        def applying(parents: list[str]) -> list[str]:
            pairs = (parent.partition("@") for parent in parents)
            return [parent for parent, _, since in pairs if int(since or 0) <= self.level]

        missing = [(cls.interfaces, parent) for parent in stub.interfaces if parent not in applying(cls.interfaces)]
        if stub.superclass and applying(cls.superclasses)[-1:] != [stub.superclass]:
            missing.append((cls.superclasses, stub.superclass))
        for parents, parent in missing:
            if self.is_newest:
                parents[:] = [old for old in parents if old != UNKNOWN]
                parents.append(self.dated(parent, history, cls.facts.since, self.level))
            self.note("new parent", f"{name} -> {parent}", applied=self.is_newest)

    @staticmethod
    def dated(parent: str, history: History | None, class_since: int, default: int) -> str:
        since = history.parts.get(parent, default) if history else default
        return f"{parent}@{since}" if since > class_since else parent

    def merge_members(self, name: str, cls: Class, stub: Stub, history: History | None, default_since: int) -> None:
        vague = {key: facts for key, facts in cls.members.items() if UNKNOWN in key[2]}
        for key, flags in stub.members.items():
            label, since = f"{name}.{key[1]} {key[2]}", history.of_member(key) if history else None
            facts = cls.members.get(key)
            if not facts and (pattern := next((other for other in vague if matches(other, key)), None)):
                facts = cls.members[key] = replace(vague[pattern], notes=list(vague[pattern].notes))
                cls.members.pop(pattern, None)
                self.note("type now known", label)
            if facts and "hidden" not in facts.notes:
                self.update(label, facts, flags, since)
            else:
                cls.members[key] = self.publish(label, flags, since or default_since, facts)
        for key, facts in cls.members.items():
            if key not in stub.members and "hidden" not in facts.notes:
                self.retire(f"{name}.{key[1]} {key[2]}", facts)

    def publish(self, label: str, flags: int, since: int, hidden: Facts | None) -> Facts:
        """The row for something that was not in the SDK."""
        self.note("no longer hidden" if hidden else "new", label)
        was_early = hidden and hidden.is_listed_at(LAST_HIDDEN_SURVEY) and since > LAST_HIDDEN_SURVEY
        return Facts(f"{flags:x}", since, notes=[f"early={LAST_HIDDEN_SURVEY}"] if was_early else [])

    def update(self, label: str, facts: Facts, flags: int, since: int | None) -> None:
        if since and "approx" in facts.notes:
            facts.notes.remove("approx")
        since = min(since or facts.since, self.level)
        if since != facts.since:
            self.note("other first level", f"{label}: {facts.since} -> {since}")
            facts.since = since
            facts.notes = [note for note in facts.notes if not note.startswith("early=") or int(note[6:]) < since]
        if not facts.is_listed_at(self.level):
            self.note("back in the SDK", label)
            facts.removed = "-" if self.is_newest else f"~{self.level + 1}"
        before = (facts.flags, facts.sightings())
        self.update_flags(facts, flags)
        if before != (facts.flags, facts.sightings()):
            self.note("other flags", f"{label}: {before[0]} -> {facts.flags}, and {flags:x} at {self.level}")

    def update_flags(self, facts: Facts, flags: int) -> None:
        """The flags column stays the most lenient of any release, and notes give the exceptions."""
        if facts.flags == UNKNOWN or (self.is_newest and facts.since == self.level):
            facts.flags = f"{flags:x}"
            facts.set_sightings({})
            return
        usual, was_exact = int(facts.flags.rstrip(UNKNOWN), 16), not facts.flags.endswith(UNKNOWN)
        flags = flags & LINKING_FLAGS | usual & ~LINKING_FLAGS
        lenient = most_lenient(usual, flags)
        earlier = {level: usual for level in self.sighted_levels if was_exact and facts.is_listed_at(level)}
        sightings = earlier | facts.sightings() | {self.level: flags}
        facts.flags = f"{lenient:x}" + ("" if was_exact or flags == lenient else UNKNOWN)
        facts.set_sightings({level: seen for level, seen in sightings.items() if seen != lenient})

    def retire(self, label: str, facts: Facts) -> None:
        """Leaving the SDK is not leaving devices, so the row stays, with a tilde."""
        if facts.is_listed_at(self.level):
            applied = self.is_newest and facts.since < self.level
            if applied:
                facts.removed = f"~{self.level}"
            self.note("not in this SDK", label, applied)

    def note(self, kind: str, label: str, applied: bool = True) -> None:
        self.changes[kind if applied else f"{kind} (left as it is)"].append(label)


def most_lenient(old: int, new: int) -> int:
    flags = new & ~((FINAL | ABSTRACT) & ~old)
    return flags & ~PROTECTED | PUBLIC if old & PUBLIC else flags


def matches(vague: MemberKey, exact: MemberKey) -> bool:
    any_type = r"\[*(?:[ZBCSIJFDV]|L[^;]+;)"
    pattern = any_type.join(re.escape(part) for part in vague[2].split(UNKNOWN))
    return vague[:2] == exact[:2] and re.fullmatch(pattern, exact[2]) is not None
