"""Metadata lives here, not in pyproject.toml, which colcon and Humble's setuptools cannot take it from."""

from glob import glob
from pathlib import Path

from setuptools import find_packages, setup

MESSAGES = ("sensor", "nav", "geometry", "diagnostic", "visualization", "trajectory", "rosgraph")
VEHICLE = Path(__file__).resolve().with_name("requirements-vehicle.txt")
SHIPPED = {"launch": "*.launch.py", "config": "*", "models": "*", "worlds": "*.yaml"}

setup(
    name="synfly",
    version="0.1.0",
    description="Camera-only obstacle avoidance for small drones, with networks trained on synthetic data.",
    license="Apache-2.0",
    package_dir={"": "src"},
    packages=find_packages("src"),
    package_data={"synfly": ["templates/*"], "synfly_sim.gazebo": ["templates/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/synfly"]),
        ("share/synfly", ["package.xml"]),
        *((f"share/synfly/{folder}", glob(f"{folder}/{pattern}")) for folder, pattern in SHIPPED.items()),
    ],
    install_requires=[
        *(line for line in VEHICLE.read_text().splitlines() if not line.startswith("#")),
        "jinja2>=3",
        "joblib>=1.3",
        "lz4>=4",
        "mcap>=1.2",
        # Newer ones can refuse the NumPy 1 of ROS without saying so to pip. From Python 3.13 there is no NumPy 1.
        "pyarrow>=16,<22; python_version < '3.13'",
        "pyarrow>=22; python_version >= '3.13'",
        "zstandard>=0.21",
    ],
    extras_require={
        # Wheels of the real rclpy, for computers without ROS. A vehicle uses its own.
        "ros": ["ros-rclpy==9.1.2", "ros-rmw-fastrtps-cpp", *(f"ros-{name}-msgs" for name in MESSAGES)],
        "train": [
            "embreex>=2.17",
            "faster-coco-eval>=1.6",
            "huggingface-hub>=0.20",
            "onnx>=1.17",
            "onnxscript>=0.5",
            "safetensors>=0.4",
            "scikit-learn>=1.3",
            "timm>=1.0.15",
            "torch>=2.9",
            "trimesh>=4.6",
        ],
        "ray": ["ray>=2.30"],
        "dev": [
            "av",
            "hypothesis",
            "import-linter",
            "matplotlib",
            "mypy",
            "playwright",
            "psutil",
            "pytest",
            "pytest-xdist",
            "ruff",
            "scipy",
        ],
    },
    entry_points={
        "console_scripts": [
            "synfly = synfly.cli:main",
            *(
                f"{node} = synfly.cli:{node}"
                for node in ("avoid", "autopilot", "segment", "sim", "sitl", "gazebo_camera")
            ),
            "detect = synfly.cli:detect_node",
        ]
    },
    zip_safe=False,
)
