"""The atoms of every domain and contract, in memory or in one file."""

import json
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path

import pydantic

from yosoi_browser.fingerprint import PageFingerprint, is_degenerate_shape
from yosoi_browser.selectors.atoms import AtomKey, FieldAtom
from yosoi_browser.store.files import (
    broken,
    check_version,
    line_of,
    lock_for,
    read_json_object,
    write_atomic,
)

VERSION = 1


class AtomStore:
    """The atoms: selectors that any domain or contract may reuse on pages of the same shape.

    With a `path`, every change is written at once and other processes' changes are seen.
    """

    def __init__(self, path: Path | str | None = None) -> None:
        self._path = Path(path) if path else None
        self._atoms: dict[AtomKey, FieldAtom] = {}
        self._shapes: dict[str, object] = {}
        self._stamp: object = None

    def __len__(self) -> int:
        return len(self.all())

    def all(self) -> list[FieldAtom]:
        self._refresh()
        return list(self._atoms.values())

    def get(self, key: AtomKey) -> FieldAtom | None:
        self._refresh()
        return self._atoms.get(key)

    def upsert(
        self,
        *atoms: FieldAtom,
        replace: bool = False,
        fingerprint: PageFingerprint | None = None,
    ) -> bool:
        """Add atoms, or merge each with the one under its key, and say whether any was new.

        `replace` lets a lower source take the place of an atom that has failed. `fingerprint` is
        that of the atoms' page, by which similar pages find them. Degenerate pages get no atoms.
        """
        atoms = tuple(atom for atom in atoms if not is_degenerate_shape(atom.page_shape))
        with lock_for(self._path) if self._path else nullcontext():
            self._refresh()
            before = dict(self._atoms)
            for atom in atoms:
                known = self._atoms.get(atom.key)
                displaced = known is None or (replace and known.selector != atom.selector)
                self._atoms[atom.key] = atom if known is None or displaced else known.merged(atom)
                if fingerprint:
                    self._shapes.setdefault(atom.page_shape, fingerprint.to_json())
            if self._path and self._atoms != before:
                self._write(self._path)
        return len(self._atoms) > len(before)

    def fingerprints(self) -> Mapping[str, PageFingerprint]:
        """The page behind each shape, where it is known."""
        self._refresh()
        return {shape: PageFingerprint.from_json(data) for shape, data in self._shapes.items()}

    def _write(self, path: Path) -> None:
        atoms = [atom.model_dump(mode="json") for atom in self._atoms.values()]
        write_atomic(path, json.dumps({"version": VERSION, "atoms": atoms, "shapes": self._shapes}))

    def _refresh(self) -> None:
        if self._path is None or not self._path.exists():
            return
        status = self._path.stat()
        stamp = status.st_ino, status.st_mtime_ns, status.st_size
        if stamp == self._stamp:
            return
        data = read_json_object(self._path)
        check_version(data.get("version"), VERSION, self._path)
        try:
            atoms = pydantic.TypeAdapter(list[FieldAtom]).validate_python(data.get("atoms", []))
        except pydantic.ValidationError as error:
            fault = error.errors()[0]
            cause = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
            raise broken(self._path, cause, line_of(self._path, "atoms")) from None
        self._atoms = {atom.key: atom for atom in atoms}
        self._shapes, self._stamp = data.get("shapes", {}), stamp
