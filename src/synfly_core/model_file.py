"""A model is one ONNX file, with its card in the metadata."""

import hashlib
import json
from pathlib import Path
from typing import Any

import onnxruntime

from synfly_core.camera import Camera
from synfly_core.errors import InputError
from synfly_core.yaml_file import Settings, validated

FORMAT_VERSION = 1
CARD_KEY = "synfly_card"
SEAL_KEY = "synfly_seal"
PROVIDERS = {"tensorrt": "TensorrtExecutionProvider", "cuda": "CUDAExecutionProvider", "cpu": "CPUExecutionProvider"}
# The sides of a detector's or a segmenter's input are multiples of the first, up to the second.
STEP_PX, LONGEST_SIDE_PX = 16, 1280
_ENGINE_CACHE = Path("~/.cache/synfly/tensorrt")


class Card(Settings):
    """What a model is for, how it was made, and how well it did."""

    format_version: int = FORMAT_VERSION
    task: str
    camera: Camera
    settings: dict[str, Any]  # the task's own: primitives and limits, or class names
    recipe: dict[str, Any]
    scores: dict[str, Any] = {}


def open_model(path: Path, task: str | None, provider: str = "cpu") -> tuple[onnxruntime.InferenceSession, Card]:
    """Load a model for `task` (None takes any) on `provider`: one of `PROVIDERS`, or `auto` for the best installed."""
    if not path.is_file():
        raise InputError(f"{path}: no such model file")
    session = _session(path, provider)
    try:
        content = json.loads(session.get_modelmeta().custom_metadata_map[CARD_KEY])
        newer = content["format_version"] > FORMAT_VERSION
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a synfly model: it has no readable card") from error
    if newer:
        raise InputError(f"{path}: model format {content['format_version']} needs a newer synfly")
    card = validated(Card, content, f"{path}: card")
    if task not in (None, card.task):
        raise InputError(f"{path} is a {card.task} model, and a {task} model is needed")
    # ONNX has no checksum, and a network with damaged weights runs as well as any.
    sealed = session.get_modelmeta().custom_metadata_map.get(SEAL_KEY, "")
    size = sealed.partition(":")[0]
    if not size.isdecimal() or sealed != seal(path.read_bytes()[: int(size)]):
        raise InputError(f"{path}: damaged, or changed since it was trained: its checksum does not match")
    return session, card


def seal(graph: bytes) -> str:
    """The length and the hash of a model file's bytes before its metadata."""
    return f"{len(graph)}:{hashlib.sha256(graph).hexdigest()}"


def provider_in_use(session: onnxruntime.InferenceSession) -> str:
    return next(name for name, full in PROVIDERS.items() if full == session.get_providers()[0])


def _engine_cache(path: Path) -> dict[str, Any]:
    """TensorRT's options. onnxruntime keys an engine on names and not on weights, so each model has its own folder."""
    key = hashlib.sha256(path.read_bytes() + onnxruntime.__version__.encode()).hexdigest()
    folder = _ENGINE_CACHE.expanduser() / key[:32]
    folder.mkdir(parents=True, exist_ok=True)
    return {"trt_engine_cache_enable": True, "trt_engine_cache_path": str(folder)}


def _session(path: Path, provider: str) -> onnxruntime.InferenceSession:
    installed = [name for name, full in PROVIDERS.items() if full in onnxruntime.get_available_providers()]
    if provider not in ("auto", *installed):
        raise InputError(f"provider '{provider}' is not available: this onnxruntime has {', '.join(installed)}")
    chain = installed if provider == "auto" else installed[installed.index(provider) :]
    providers = [(PROVIDERS[name], _engine_cache(path) if name == "tensorrt" else {}) for name in chain]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the other cores belong to the state estimator
    options.log_severity_level = 3
    try:
        session = onnxruntime.InferenceSession(str(path), options, providers)
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise InputError(f"{path}: damaged, or not an ONNX model ({type(error).__name__})") from error
    # A provider that fails to start is dropped in silence.
    if provider not in ("auto", provider_in_use(session)):
        raise InputError(f"provider '{provider}' is installed but did not start: check its drivers and libraries")
    return session
