"""Turn a finished figure into the bytes of a file, the same every time."""

import io

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

UNDATED: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}


def export(figure: Figure, image_format: str, dpi: int | None) -> bytes:
    file = io.BytesIO()
    FigureCanvasAgg(figure)
    figure.savefig(file, format=image_format, dpi=dpi or figure.dpi, metadata=UNDATED[image_format])
    return file.getvalue()
