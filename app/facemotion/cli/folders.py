"""Reading a folder of people as the enrollments to make."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

PHOTOS = {".avif", ".bmp", ".heic", ".heif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
# Any other file is sent, so that an unusual video is enrolled or reported, never passed over.
SIDECARS = {".aae", ".csv", ".db", ".ini", ".json", ".md", ".pdf", ".thm", ".txt", ".xml", ".xmp"}
SYSTEM_FOLDERS = {"__MACOSX", "@eaDir"}


@dataclass(frozen=True)
class Clip:
    """One enrollment's files: a video, or a person's photos together."""

    files: list[Path]

    @property
    def place(self) -> Path:
        return self.files[0] if len(self.files) == 1 else self.files[0].parent

    def fingerprint(self) -> str:
        """Of the contents alone, so that a folder may be moved between two runs."""
        whole = hashlib.sha256()
        for path in self.files:
            with path.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        return whole.hexdigest()


@dataclass(frozen=True)
class Plan:
    people: dict[Path, list[Clip]] = field(default_factory=dict)
    skipped: list[Path] = field(default_factory=list)


def plan_import(root: Path, most_files: int) -> Plan:
    plan = Plan()
    for entry in sorted(root.iterdir()):
        if entry.is_dir() and not _is_clutter(entry):
            plan.people[entry] = _clips(list(_media(entry, plan.skipped)), most_files)
        else:
            plan.skipped.append(entry)
    return plan


def _media(folder: Path, skipped: list[Path]) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()):
        if _is_clutter(entry):
            skipped.append(entry)
        elif entry.is_dir():
            yield from _media(entry, skipped)
        else:
            yield entry


def _clips(files: list[Path], most_files: int) -> list[Clip]:
    photos = [path for path in files if path.suffix.lower() in PHOTOS]
    videos = [Clip([path]) for path in files if path.suffix.lower() not in PHOTOS]
    return videos + [Clip(photos[i : i + most_files]) for i in range(0, len(photos), most_files)]


def _is_clutter(path: Path) -> bool:
    if path.name.startswith(".") or path.name in SYSTEM_FOLDERS:
        return True
    return path.suffix.lower() in SIDECARS and not path.is_dir()
