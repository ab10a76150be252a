"""Where the shipped data sets and exercises are."""

from pathlib import Path


def shipped_folder(name: str) -> Path:
    """A wheel holds `configs` and `datasets` inside the package; a clone holds them beside it."""
    package = Path(__file__).parent.parent
    return package / name if (package / name).is_dir() else package.parent / name
