"""Picture files, and the few changes of size that every reader needs. Colour is RGB or RGBA."""

import io
import math
import re
import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from synfly_core import Array, InputError

SUFFIXES = (".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")
_MOST_MEGAPIXELS = 178  # where Pillow refuses; it would warn from half of that
_REDUCED = {8: cv2.IMREAD_REDUCED_COLOR_8, 4: cv2.IMREAD_REDUCED_COLOR_4, 2: cv2.IMREAD_REDUCED_COLOR_2}

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def natural_key(file: Path) -> list[str]:
    """Sorts by the numbers in a name, so that 10 follows 9."""
    return [part.zfill(24) for part in re.findall(r"\d+|\D+", str(file))]


def pictures_in(path: Path) -> list[Path]:
    """The file itself, or those anywhere under a folder. Hidden ones are a file manager's, not the user's."""
    found = (file for file in path.rglob("*") if not any(part.startswith(".") for part in file.relative_to(path).parts))
    return sorted(
        (file for file in (path, *found) if file.suffix.lower() in SUFFIXES and file.is_file()), key=natural_key
    )


class NotAPicture(ValueError):
    pass


def decoded(content: bytes | memoryview, flags: int = cv2.IMREAD_COLOR, least_width: float = math.inf) -> Array:
    """A JPEG is decoded at a half, a quarter or an eighth of its size where that still gives `least_width`."""
    try:
        with Image.open(io.BytesIO(content)) as header:  # it reads no pixels, so a huge picture is refused at once
            (width, height), jpeg = header.size, header.format == "JPEG"
    except Image.DecompressionBombError as error:
        raise InputError(f"a picture may have at most {_MOST_MEGAPIXELS} megapixels") from error
    except Exception as error:  # each of Pillow's readers has errors of its own
        raise NotAPicture from error
    # Only a whole number of pixels keeps the calibration true.
    fitting = (
        step for step in _REDUCED if jpeg and width >= step * least_width and not (width % step or height % step)
    )
    try:
        image = cv2.imdecode(np.frombuffer(content, np.uint8), flags | _REDUCED.get(next(fitting, 1), 0))
    except cv2.error as error:
        raise NotAPicture from error
    if image is None:
        raise NotAPicture
    return _swapped(image)


def read_picture(file: Path, flags: int = cv2.IMREAD_COLOR) -> Array | None:
    """None if it is missing or damaged."""
    try:
        return decoded(file.read_bytes(), flags)
    except (OSError, NotAPicture):
        return None
    except InputError as error:
        raise InputError(f"{file}: {error}") from error


def encoded(image: Array, suffix: str, jpeg_quality: int = 90) -> bytes:
    options = (cv2.IMWRITE_JPEG_QUALITY, int(jpeg_quality)) if suffix == ".jpg" else ()
    return cv2.imencode(suffix, _swapped(image), options)[1].tobytes()


def write_picture(file: Path, image: Array) -> None:
    file.write_bytes(encoded(image, file.suffix))


def resized(image: Array, width: int, height: int) -> Array:
    if image.shape[:2] == (height, width):
        return image
    return cv2.resize(
        image, (width, height), interpolation=cv2.INTER_AREA if width < image.shape[1] else cv2.INTER_LINEAR
    )


def cropped_to(image: Array, width: int, height: int) -> Array:
    """The largest middle part that has the shape of `width` by `height`."""
    scale = min(image.shape[1] / width, image.shape[0] / height)
    top, left = (
        max(round((have - scale * want) / 2), 0) for have, want in zip(image.shape, (height, width), strict=False)
    )
    return image[top : len(image) - top, left : image.shape[1] - left]


def padded_to_multiple(image: Array, step: int) -> Array:
    below, beside = -image.shape[0] % step, -image.shape[1] % step
    return cv2.copyMakeBorder(image, 0, below, 0, beside, cv2.BORDER_REPLICATE) if below or beside else image


def tiled(rows: list[list[Array]], gap_px: int = 2) -> Array:
    """Equal pictures as one, row by row."""
    spaced = [[cv2.copyMakeBorder(cell, 0, gap_px, 0, gap_px, cv2.BORDER_CONSTANT) for cell in row] for row in rows]
    columns = max(map(len, rows))
    whole = np.vstack([np.hstack(row + [0 * row[0]] * (columns - len(row))) for row in spaced])
    return whole[: len(whole) - gap_px, : whole.shape[1] - gap_px]


def _swapped(image: Array) -> Array:
    if image.ndim == 2:
        return image
    return cv2.cvtColor(image, cv2.COLOR_BGR2RGB if image.shape[2] == 3 else cv2.COLOR_BGRA2RGBA)
