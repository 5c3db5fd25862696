"""`x.json` and `x.json.gz` name one document. Where both exist, the plain one counts."""

from collections.abc import Iterable
from pathlib import Path


def gzipped_name(file: Path) -> Path:
    return file.with_name(f"{file.name}.gz")


def plain_name(file: Path) -> Path:
    return file.with_suffix("") if file.suffix.lower() == ".gz" else file


def is_json(file: Path) -> bool:
    return plain_name(file).suffix.lower() == ".json"


def as_stored(file: Path) -> Path:
    """The name under which a document exists, or the plain one if it does not."""
    return gzipped if not file.exists() and (gzipped := gzipped_name(file)).exists() else file


def without_twins(files: Iterable[Path]) -> list[Path]:
    listed = dict.fromkeys(files)
    return [file for file in listed if (plain := plain_name(file)) == file or plain not in listed]


def glob_json(folder: Path, pattern: str) -> list[Path]:
    """Sorted. `pattern` is for the plain names."""
    return without_twins(sorted([*folder.glob(pattern), *folder.glob(f"{pattern}.gz")]))
