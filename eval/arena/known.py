"""Tells which of the entrants that ask to play an arena file has already."""

import contextlib
from pathlib import Path
from typing import Any

import numpy as np

from bidzoo.agents.language import Service
from bidzoo.envs import Game, InputError
from bidzoo.eval.arena import built_ins, earlier
from bidzoo.eval.arena.arguments import read_argument, split_name
from bidzoo.eval.arena.entrant import Entrant
from bidzoo.eval.arena.schedule import pairings
from bidzoo.eval.arena.season import Season
from bidzoo.eval.arena.store import Store


class Known:
    """For one request. Without a `store`, nobody is known. `notices` gets sentences for the host."""

    def __init__(self, store: Store | None, game: Game[Any], notices: list[str]) -> None:
        self._game, self._notices = game, notices
        self.roster = store.roster() if store else []
        self._holders = {each.name: each for each in self.roster}
        self._versions, self._known_by = (store.versions(), store.known_by()) if store else ({}, {})
        self._built_ins = built_ins.StoredBuiltIns(store) if store else None
        self._with_files: dict[int, tuple[Entrant, str]] = {}
        self._renewed: dict[tuple[str, int], Entrant] = {}  # by the name and id that the file has
        self._retried: dict[int, str] = {}  # the names of those that kept failing, by id
        for each in self.roster if store else ():
            if each.kind == "built-in" and not each.withdrawn:
                self._compare(each)
            elif store and each.id and not store.has_content(each) and (found := earlier.with_files(each)):
                self._with_files[each.id] = found, self._known_by[each.id]

    def argument(self, argument: str, season: Season, service: Service | None) -> Entrant:
        """`read_argument`, but a built-in agent that is named again is the one that the file has.

        One that kept failing is tried again, since the fault may have been the machine's.
        """
        name, spec = split_name(argument, Path())
        holder = self._holders.get(name)
        if not holder or holder.kind != "shipped" or holder.spec != spec:
            entrant = self.version_of(read_argument(argument, Path(), season, service))
            present = holder and self._renewed.get((name, holder.id))
            if holder and present and present.hash == entrant.hash:
                return holder.but(reference=False, withdrawn=False)
            if entrant.id and entrant.unfit:
                self._retried[entrant.id] = entrant.name
                self._versions[entrant.id] = self._versions[entrant.id].but(unfit="")
                return entrant.but(unfit="")
            return entrant
        with contextlib.suppress(InputError):
            if self.version_of(built_ins.named(name, spec, self._game)).id == holder.id:
                return holder.but(reference=False, withdrawn=False)
        self._notices.append(f"{name} plays on as this file keeps it, which is not as this bidzoo ships it.")
        return holder.but(reference=False, withdrawn=False)

    def version_of(self, entrant: Entrant) -> Entrant:
        """With the id and the hash that the file has for it, if any."""
        holder = self._holders.get(entrant.name)
        if entrant.kind in ("built-in", "shipped") and self._built_ins:
            entrant = self._built_ins.version_of(
                entrant, holder if holder and holder.spec == entrant.spec else None
            )
        if not entrant.hash or entrant.id:
            return entrant.but(content=b"")
        # Under an earlier schema, one entrant may have been admitted several times.
        listed = [each.id for each in (holder, *self.roster) if each and each.id]
        for number in dict.fromkeys([*listed, *reversed(self._versions)]):
            stored, known_by = self._versions[number], self._known_by[number]
            if known_by == entrant.hash or (not known_by and earlier.goes_on_as(stored, entrant)):
                if not known_by or entrant.kind == "strategy":
                    self._known_by[number] = entrant.hash
                    self._with_files[number] = entrant.but(id=number), entrant.hash
                return entrant.but(id=number, hash=stored.hash, unfit=stored.unfit, content=b"")
        return entrant

    def keep_files(self, store: Store) -> None:
        for entrant, known_by in self._with_files.values():
            store.keep_files(entrant, known_by)

    def retry(self, store: Store) -> None:
        for number, name in self._retried.items():
            store.forgive(number)
            self._notices.append(f"{name} is tried again, and the games that it forfeited are played anew.")

    def renew_built_ins(self, store: Store) -> None:
        """Those that this bidzoo plays otherwise are replaced, but not before one of them lacks a game.

        So a finished season keeps its figures, and no entrant's games are ever a mixture of two players.
        """
        roster, season = store.roster(), store.season()
        changed = {each.id for each in roster if (each.name, each.id) in self._renewed}
        if any(
            np.isnan(store.payoffs(pairing, range(season.deals), self._game.players)).any()
            for pairing in pairings(store.entrants(), self._game)
            if changed.intersection(pairing)
        ):
            store.set_roster([self._renewed_one(store, each) for each in roster])

    def _renewed_one(self, store: Store, entrant: Entrant) -> Entrant:
        if not (present := self._renewed.get((entrant.name, entrant.id))):
            return entrant
        self._notices.append(f"{entrant.name} plays otherwise in this bidzoo, so its games are played anew.")
        return entrant.but(id=store.add_version(present), hash=present.hash, spec=present.spec)

    def _compare(self, stored: Entrant) -> None:
        # Earlier schemas kept "expert" for all the names of that heuristic.
        is_alias = stored.spec == "expert" and built_ins.exists(stored.name, self._game)
        spec = stored.name if is_alias else stored.spec
        if self._built_ins and built_ins.exists(spec, self._game):
            with contextlib.suppress(InputError):  # it is retired when it is to play
                present = self._built_ins.version_of(built_ins.named(stored.name, spec, self._game), stored)
                if present.id != stored.id:
                    self._renewed[stored.name, stored.id] = present
