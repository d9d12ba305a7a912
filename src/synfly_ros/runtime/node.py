"""What the nodes share: checked parameters, quality of service, diagnostics, and running until a signal."""

import gc
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

import cv2
import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

from synfly_core import InputError
from synfly_core.yaml_file import Settings, validated
from synfly_ros.runtime.messages import messages
from synfly_ros.runtime.parameter_sources import given_parameters, sources
from synfly_ros.runtime.parameters import check_names

# A best-effort subscription hears every publisher, and a reliable publisher serves every subscriber.
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
STREAM = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
RELIABLE = QoSProfile(depth=10)
OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR

_REPORT_PERIOD_S = 0.2
_LONGEST_WAIT_S = 0.05  # so that a signal to stop is soon seen

_arguments: ContextVar[list[str]] = ContextVar("arguments")

Schema = TypeVar("Schema", bound=Settings)


class SynflyNode(Node):
    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", RELIABLE)
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._reported: tuple[str, float] = ("", 0.0)
        self._limits: dict[str, object] = {}

    def now_s(self) -> float:
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def read_parameters(self, schema: type[Schema], like: str = "") -> Schema:
        """Check the parameters once. They cannot be changed afterwards, since a change would have no effect.

        `like` names another node, whose parameters are read in place of this one's.
        """
        name = f"{self.get_namespace().rstrip('/')}/{like}" if like else self.get_fully_qualified_name()
        given = given_parameters(ros_arguments(), name)
        check_names(given)
        parameters = validated(
            schema, {name: given[name] for name in schema.model_fields if name in given}, "parameter"
        )
        for name, value in parameters.model_dump(mode="json").items():
            self.declare_parameter(name, value, ParameterDescriptor(read_only=True), ignore_override=True)
        self.given_parameters = given
        return parameters

    def announce_limits(self, settings: Settings, names: Iterable[str]) -> None:
        """Log the limits in force, and add them to every status."""
        self._limits = {name: getattr(settings, name) for name in names}
        self.get_logger().info("in force: " + ", ".join(f"{name} {value}" for name, value in self._limits.items()))

    def every(self, period_s: float, callback: Callable[[], None]) -> None:
        """On the steady clock, which no jump or pause of ROS time can stall."""
        self.create_timer(period_s, callback, clock=self._steady_clock)

    def report(self, level: bytes, message: str, values: Mapping[str, object], topic: str | None = None) -> None:
        """Publish a status at once when its `topic` (by default the message) changes, else a few times a second."""
        topic, now_s = topic or message, time.monotonic()
        last_topic, last_s = self._reported
        if topic == last_topic and now_s - last_s < _REPORT_PERIOD_S:
            return
        self._reported = topic, now_s
        if topic != last_topic and level == OK:
            self.get_logger().info(message)
        elif topic != last_topic:
            self.get_logger().warning(message)
        values = {**self._limits, **values}
        self._diagnostics.publish(
            messages.diagnostics(self.now_s(), self.get_fully_qualified_name(), level, message, values)
        )

    def stop(self) -> None:
        """The last act before the node goes, while it can still publish."""


def ros_arguments() -> list[str]:
    """Those of the present `ros_context`."""
    return _arguments.get()


@contextmanager
def ros_context(arguments: list[str]) -> Iterator[None]:
    """rclpy's own signal handlers would close the context before a node could send its last stop."""
    if arguments and arguments[0] != "--ros-args":  # rclpy would pass over them in silence
        raise InputError(f"unknown argument '{arguments[0]}': ROS arguments go after --ros-args")
    sources(arguments)  # for a clearer error than rcl's
    _arguments.set(arguments)
    try:
        rclpy.init(args=["synfly", *arguments], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"bad ROS arguments or parameter file: {str(error).split(', at ')[0]}") from error
    try:
        yield
    finally:
        rclpy.shutdown()


@contextmanager
def spinning(*nodes: SynflyNode) -> Iterator[Callable[[], None]]:
    """Yield a function that runs the nodes' next callback. They are stopped and destroyed at the end."""
    executor = SingleThreadedExecutor()
    for node in nodes:
        executor.add_node(node)
    try:
        yield partial(executor.spin_once, timeout_sec=_LONGEST_WAIT_S)
    finally:
        for node in nodes:
            node.stop()
        executor.shutdown()
        for node in nodes:
            node.destroy_node()


def run_node(make: Callable[[], SynflyNode], arguments: list[str]) -> None:
    stopping = threading.Event()
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: stopping.set())
    cv2.setNumThreads(1)  # the other cores belong to the state estimator
    with ros_context(arguments), spinning(make()) as spin:
        gc.freeze()  # what start-up made need not be searched, so collections stay short
        while not stopping.is_set():
            spin()
