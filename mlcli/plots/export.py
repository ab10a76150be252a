"""Turn a finished figure into the bytes of a file, the same every time."""

import io
import struct
import zlib

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from mlcli.core.arrays import Array
from mlcli.core.errors import UserError
from mlcli.plots.lettering import DPI

MOST_PIXELS = 250_000_000
UNDATED: dict[str, dict[str, None]] = {
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}


def export(figure: Figure, image_format: str, dpi: int | None) -> bytes:
    dpi = dpi or DPI
    width, height = (round(side * dpi) for side in figure.get_size_inches())
    if width * height > MOST_PIXELS:
        raise UserError(f"a figure of {width:,} x {height:,} pixels is too large. Lower --dpi.")
    if image_format == "png":
        figure.set_dpi(dpi)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()  # type: ignore[no-untyped-call]
        return encode_png(np.asarray(canvas.buffer_rgba()), dpi)  # type: ignore[no-untyped-call]
    file = io.BytesIO()
    figure.savefig(file, format=image_format, dpi=dpi, metadata=UNDATED[image_format])
    return file.getvalue()


def encode_png(pixels: Array, dpi: int) -> bytes:
    """Pillow tries several filters on every row, which takes three times as long as the rest of
    the encoding and does not shrink flat colours. So this writes the rows unfiltered."""

    def chunk(kind: bytes, body: bytes) -> bytes:
        checksum = zlib.crc32(kind + body)
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", checksum)

    height, width, _ = pixels.shape
    rows = np.zeros((height, 1 + 4 * width), np.uint8)  # each starts with its filter, 0 for none
    rows[:, 1:] = pixels.reshape(height, -1)
    per_metre = round(dpi / 0.0254)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0))  # 8-bit RGBA
        + chunk(b"pHYs", struct.pack(">IIB", per_metre, per_metre, 1))
        + chunk(b"IDAT", zlib.compress(rows.data, level=1))
        + chunk(b"IEND", b"")
    )
