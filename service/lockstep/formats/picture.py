"""A picture as a map, a pixel a cell: dark is a wall."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from lockstep.errors import InvalidFile, OverLimit
from lockstep.model.cells import Mask
from lockstep.model.maps import ROUNDING, Map
from lockstep.settings import Settings

_FORMATS = ["PNG", "PPM", "BMP"]  # to Pillow, PGM and PBM are PPM
SAFE_FREE_THRESH = 0.196  # just under the grey of unmapped floor
_BYTES_PER_PIXEL = 16  # while it is decoded


class Shading(NamedTuple):
    """Which pixels are floor. The defaults are those that ROS saves its maps with."""

    free_thresh: float = SAFE_FREE_THRESH
    negate: bool = False
    is_raw: bool = False
    """A pixel's value is the chance in percent that it is occupied. `negate` does not apply."""
    is_clear_floor: bool = True
    """What is transparent shows white paper; to ROS it is unknown."""

    def walls_among(self, values: NDArray[np.float64]) -> Mask:
        """All that is not free. As in Nav2's map server, the threshold itself is free, and is
        compared in single precision."""
        shades = values.astype(np.float32)
        if self.is_raw:
            occupancy = shades / 100
        else:
            occupancy = shades / 255 if self.negate else 1 - shades / 255
        return occupancy > np.float32(self.free_thresh)


def open_picture(data: bytes) -> Image.Image | None:
    """None if it is no picture. Only the header is read."""
    with _errors_told(), suppress(UnidentifiedImageError):
        return Image.open(BytesIO(data), formats=_FORMATS)
    return None


def read_picture(
    picture: Image.Image, shading: Shading, reserve: Callable[[int], object], limits: Settings
) -> Mask:
    cols, rows = picture.size
    if rows * cols > limits.max_cells:
        size = f"{cols:,} × {rows:,}"
        raise OverLimit(f"a picture of {size} is over the limit of {limits.max_cells:,} pixels")
    reserve(_BYTES_PER_PIXEL * rows * cols)
    with _errors_told():
        if picture.mode.startswith("I"):  # 16 bits, which `convert` would clip
            return shading.walls_among(np.arange(1 << 16) / 257)[np.asarray(picture)]
        picture = picture.convert("RGBA")
    if shading.is_clear_floor:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    red, green, blue, alpha = np.asarray(picture).transpose(2, 0, 1)
    sums = red.astype(np.uint16) + green + blue
    return shading.walls_among(np.arange(3 * 255 + 1) / 3)[sums] | (alpha < 255)


def merged(pixels: Map, cell_size: float | None) -> Map:
    """Larger cells, from the bottom left. One that touches a wall or overhangs is a wall."""
    if cell_size is None:
        return pixels
    ratio = cell_size / pixels.cell_size
    if not 1 - ROUNDING <= ratio < 1e9:
        least = f"{pixels.cell_size:g}, the size of a pixel"
        raise InvalidFile(f"the cell size must be {least}, or a finite number above", "/cell_size")
    walls = _merged_rows(_merged_rows(pixels.walls[::-1], ratio).T, ratio).T[::-1]
    return Map(np.ascontiguousarray(walls), cell_size, pixels.origin)


def _merged_rows(walls: Mask, ratio: float) -> Mask:
    edges = max(ratio, 1) * np.arange(np.ceil((len(walls) - ROUNDING) / max(ratio, 1)) + 1)
    firsts, lasts = (edges[:-1] + ROUNDING).astype(int), (edges[1:] - ROUNDING).astype(int)
    padded = np.pad(walls, ((0, 1), (0, 0)), constant_values=True)
    return np.logical_or.reduceat(walls, firsts) | padded[lasts.clip(max=len(walls))]


@contextmanager
def _errors_told() -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError:
        raise OverLimit("the picture is far over the limit on pixels") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise InvalidFile(f"the picture is damaged or cut short: {error}") from None
