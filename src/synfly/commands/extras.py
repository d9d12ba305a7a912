"""Says how to install a module that a command needs and this install lacks."""

_CHECKOUT = "in synfly's checkout"
_BY_EXTRA = {
    "train": (
        "embreex",
        "faster_coco_eval",
        "huggingface_hub",
        "onnx",
        "onnxscript",
        "safetensors",
        "sklearn",
        "timm",
        "torch",
        "trimesh",
    ),
    "ray": ("ray",),
}
_NOT_ON_A_VEHICLE = ("jinja2", "joblib", "mcap", "numba", "pyarrow", "zstandard")


def remedy_for(module: str) -> str | None:
    package = module.partition(".")[0]
    if package == "rclpy":
        return f"this needs rclpy: source ROS 2's setup.bash, or run `pip install '.[ros]'` {_CHECKOUT}"
    if package in _NOT_ON_A_VEHICLE:
        return f"this needs {package}, which a vehicle's install leaves out: run `pip install .` {_CHECKOUT}"
    for extra, packages in _BY_EXTRA.items():
        if package in packages:
            return f"this needs {package}: run `pip install '.[{extra}]'` {_CHECKOUT}"
    return None
