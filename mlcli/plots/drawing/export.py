"""Turn a finished figure into the bytes of a file, the same every time."""

import io
from typing import Any

from matplotlib.figure import Figure

from mlcli.core.errors import UserError
from mlcli.plots.drawing.lettering import DPI

MOST_PIXELS = 250_000_000
SETTINGS: dict[str, dict[str, Any]] = {
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 1}},
    "svg": {"metadata": {"Date": None, "Creator": None}},
    "pdf": {"metadata": {"CreationDate": None, "Creator": None, "Producer": None}},
}


def export(figure: Figure, image_format: str, dpi: int | None) -> bytes:
    dpi = dpi or DPI
    width, height = (round(side * dpi) for side in figure.get_size_inches())
    if width * height > MOST_PIXELS:
        raise UserError(f"a figure of {width:,} x {height:,} pixels is too large. Lower --dpi.")
    file = io.BytesIO()
    figure.savefig(file, format=image_format, dpi=dpi, **SETTINGS[image_format])
    return file.getvalue()
