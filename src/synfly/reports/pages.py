"""What the reports share: their templates, and a frame with its primitives."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from genesis_perception.collision.overlay import draw_primitives, risk_colours
from genesis_perception.collision.perception import Query
from mav_detector import Detection
from mav_detector.drawing import draw_detections
from motion_primitives import Primitives
from synfly_core import Array
from synfly_io.pictures import encoded

PAGE = "report.html"
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("synfly"), autoescape=True, undefined=jinja2.StrictUndefined
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def write_page(path: Path, template: str, **values: Any) -> None:
    path.write_text(_TEMPLATES.get_template(template).render(**values), encoding="utf-8", errors="replace")


def jpeg_text(image_rgb: Array, quality: int = 65) -> str:
    return base64.b64encode(encoded(image_rgb, ".jpg", quality)).decode()


def picture_of(
    query: Query,
    primitives: Primitives,
    probabilities: Array,
    commanded_mps2: Array | None,
    drones: Sequence[Detection] = (),
) -> dict[str, Any]:
    """As `showPicture` in drawing.js takes it. The drones' boxes are in the query's pixels."""
    picture = draw_primitives(query, primitives, probabilities, commanded_mps2)
    return {
        "jpeg": jpeg_text(draw_detections(picture, drones, scale=picture.shape[1] / query.observation.camera.width)),
        "colours": risk_colours(probabilities).tobytes().hex(),
        "command": None if commanded_mps2 is None else commanded_mps2.round(2).tolist(),
    }
