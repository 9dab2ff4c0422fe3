"""Who holds which name: a new version replaces the old one, and no entry can displace another entrant."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from bidzoo.envs import InputError
from bidzoo.eval.arena.entrant import Entrant
from bidzoo.eval.arena.privacy import find, is_unnamed
from bidzoo.eval.arena.schedule import owner_key
from bidzoo.support.text import joined, printable

MAX_NAMES = 500


class Roster:
    """The names of an arena file while one request changes them. `notices` gets sentences for the host."""

    def __init__(self, stored: Sequence[Entrant], notices: list[str]) -> None:
        self._by_name, self._notices = {each.name: each for each in stored}, notices
        self._places = {name: place for place, name in enumerate(self._by_name)}
        self._given: set[str] = set()  # by the host, in this request
        self.unfit: dict[str, str] = {}
        """Why each that asked to play in this request is left out."""

    def enter_named(self, named: Sequence[Entrant]) -> None:
        """Those that the host has named. That brings back one that was withdrawn."""
        others = [each for each in self._by_name.values() if is_unnamed(each)]
        others = [each for each in others if each.name not in {entrant.name for entrant in named}]
        for entrant in named:
            if is_unnamed(entrant) and entrant.name not in self._by_name:  # the same files, by another path
                for before in [each for each in others if each.id == entrant.id][:1]:
                    others.remove(before)
                    self._put(entrant, self._by_name.pop(before.name))
            if not entrant.origin:
                self._enter(entrant)
        self._enter_entries([each for each in named if each.origin], are_named=True)

    def enter_folder(self, entries: Sequence[Entrant], folder: Path) -> None:
        """All that a folder of entries holds. What it no longer holds leaves the leaderboard."""
        earlier = [each for each in earlier_versions(entries, [*self._by_name.values()]) if each]
        homes = {folder, *(Path(each.origin).parent for each in earlier)}
        for each in list(self._by_name.values()):
            if each.origin and Path(each.origin).parent in homes and each not in earlier:
                self._remove(each)
        self._enter_entries(entries, are_named=False)

    def withdraw(self, name: str) -> None:
        """Its games stay in the file, and count again if it comes back."""
        entrant = self._find(name, "so it cannot be withdrawn")
        self._by_name[entrant.name] = entrant.but(withdrawn=True)
        self._by_name.pop(_refused(entrant.name), None)
        self.unfit.pop(entrant.name, None)

    def set_owner(self, name: str, owner: str) -> None:
        entrant = self._find(name, "so it has no owner")
        self._by_name[entrant.name] = entrant.but(owner=owner)

    def finish(self) -> list[Entrant]:
        """With notices of the unfit, and of each stated owner that would join two entrants."""
        playing = [each for each in self._by_name.values() if each.takes_part]
        if len(playing) > MAX_NAMES:
            raise InputError(f"An arena holds at most {MAX_NAMES} entrants, not {len(playing):,}.")
        self._notices += [f"{name} is unfit, and is left out. {why}" for name, why in self.unfit.items()]
        for each in (each for each in playing if each.stated_owner and not each.owner):
            claim = owner_key(each.stated_owner)
            if others := [
                other.name for other in playing if other.id != each.id and claim in _goes_by(other)
            ]:
                self._notices.append(
                    f"{each.name} states the owner {each.stated_owner}, which would join it with "
                    f"{joined(others)}. They meet as usual, unless you confirm that with --owner."
                )
        return sorted(self._by_name.values(), key=lambda each: self._places[each.name])

    def _enter(self, entrant: Entrant) -> None:
        name, holder = entrant.name, self._by_name.get(entrant.name)
        self._by_name.pop(_refused(name), None)
        if entrant.unfit:
            self.unfit[name] = entrant.unfit
            if not entrant.hash:  # a file that the host has mistyped is nobody's entry
                return
            if holder and holder.id not in (0, entrant.id):  # the host may no longer have the earlier file
                entrant, holder = entrant.but(name=_refused(name)), None
        elif holder and (holder.reference or name in self._given):
            if holder.id != entrant.id and holder.reference:
                raise InputError(f"The name {name} is taken by a reference; enter this one as NAME=SPEC.")
            if holder.id != entrant.id:
                raise InputError(f"The name {name} is given to two different entrants.")
            if holder.reference and not entrant.reference:
                return
            copies = (f"{name}#{number}" for number in itertools.count(2))
            entrant = entrant.but(name=next(copy for copy in copies if copy not in self._given))
            holder = self._by_name.get(entrant.name)
        self._given.add(entrant.name)
        self._put(entrant, holder)

    def _enter_entries(self, entries: Sequence[Entrant], are_named: bool) -> None:
        earlier = earlier_versions(entries, [*self._by_name.values()])
        for each in filter(None, earlier):
            del self._by_name[each.name]

        def precedence(pair: tuple[Entrant, Entrant | None]) -> tuple[bool, bool]:
            """A name goes to the entry whose file is called so, and then to the one that had it."""
            entry, before = pair
            return entry.name != Path(entry.origin).name, not before or before.name != entry.name

        for entry, before in sorted(zip(entries, earlier, strict=True), key=precedence):
            if holder := self._by_name.get(entry.name):
                if not holder.reference and holder.id == entry.id != 0 and not before:
                    before = holder  # the same entrant, which had come another way
                elif holder.takes_part or holder.name in self._given or _is_there(holder):
                    entry = self._without_its_name(entry, holder)
                elif holder.withdrawn:
                    before = before or holder
            if before and before.withdrawn and not are_named:
                # Under the name that the host knows, who may give --withdraw in every run.
                entry = entry.but(
                    name=entry.name if before.name in self._by_name else before.name, withdrawn=True
                )
                self._notices.append(f"{entry.name} stays withdrawn. To bring it back, name it as an AGENT.")
            elif entry.unfit:
                self.unfit[entry.name] = entry.unfit
            self._put(entry, before)

    def _without_its_name(self, entry: Entrant, holder: Entrant) -> Entrant:
        taker = "another entry" if holder.origin else "an entrant that the host entered"
        refusal = f"The name {entry.name} is taken by {'a reference' if holder.reference else taker}."
        labels = (printable(Path(entry.origin).name) + " (entry)" * count for count in itertools.count())
        label = next(each for each in labels if each not in self._by_name)
        return Entrant(label, origin=entry.origin, unfit=refusal)

    def _put(self, entrant: Entrant, before: Entrant | None) -> None:
        if before and before.takes_part and entrant.takes_part and before.id != entrant.id:
            self._notices.append(f"{entrant.name} has a new version, which replaces the earlier one.")
        last = max(self._places.values(), default=0)
        self._places[entrant.name] = self._places[before.name] if before else last + 1
        self._by_name[entrant.name] = entrant.but(owner=before.owner if before else "")

    def _remove(self, entry: Entrant) -> None:
        """What the host has said of it is kept, in case it comes again."""
        if entry.takes_part:
            self._notices.append(f"{entry.name} is no longer among the entries, and leaves the leaderboard.")
        del self._by_name[entry.name]
        if entry.withdrawn or entry.owner:
            said = Entrant(entry.name, origin=entry.origin, owner=entry.owner, withdrawn=entry.withdrawn)
            self._by_name[entry.name] = said

    def _find(self, name: str, if_a_reference: str) -> Entrant:
        """By its name, or else by its entry's."""
        everyone = list(self._by_name.values())
        by_file = (each for each in everyone if name not in self._by_name and Path(each.origin).name == name)
        entrant = next(by_file, None) or everyone[find(name, everyone)]
        if entrant.reference:
            raise InputError(f"{name} is a reference of this season, {if_a_reference}.")
        return entrant


def earlier_versions(entries: Sequence[Entrant], stored: Sequence[Entrant]) -> list[Entrant | None]:
    """For each entry, what was stored from a file of that name, in that folder or wherever it was before."""
    left = [each for each in stored if each.origin]
    unchanged = {(Path(each.origin).name, each.id) for each in entries if each.id}
    homes = {Path(each.origin).parent for each in left if (Path(each.origin).name, each.id) in unchanged}
    found: list[Entrant | None] = []
    for entry in entries:
        origin = Path(entry.origin)
        namesakes = [each for each in left if Path(each.origin).name == origin.name]
        same = [
            each
            for each in namesakes
            if Path(each.origin).parent in (origin.parent, *homes) or not _is_there(each)
        ]
        found.append(
            min(same, key=lambda each: (each.origin != entry.origin, each.name != entry.name), default=None)
        )
        left = [each for each in left if each is not found[-1]]
    return found


def _refused(name: str) -> str:
    return f"{name} (new version)"


def _is_there(entry: Entrant) -> bool:
    """Whether an entry still lies where it was found."""
    origin = Path(entry.origin)
    return bool(entry.origin) and any(
        origin.name in (each.name, each.stem) for each in origin.parent.glob("*")
    )


def _goes_by(entrant: Entrant) -> set[str]:
    return {*map(owner_key, (entrant.name, entrant.owner, entrant.stated_owner, Path(entrant.origin).name))}
