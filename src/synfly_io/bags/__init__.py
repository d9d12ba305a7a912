"""Reads rosbag2 and ROS 1 bags, whole or cut short, and writes rosbag2. None of it needs ROS."""

from synfly_io.bags.bag import Bag, is_bag
from synfly_io.bags.topics import Topics, find_topics
from synfly_io.bags.writer import BagWriter, bag_messages

__all__ = ["Bag", "BagWriter", "Topics", "bag_messages", "find_topics", "is_bag"]
