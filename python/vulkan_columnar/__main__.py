"""The `vulkan-columnar` command."""

import argparse
import sys

from ._command import bench, devices
from ._errors import Error


def main() -> None:
    parser = argparse.ArgumentParser(prog="vulkan-columnar")
    commands = parser.add_subparsers(dest="command", required=True)
    listing = commands.add_parser("devices", help="list the devices, and say which one is chosen")
    listing.add_argument("--spark", action="store_true", help="as a discovery script for Spark")
    timing = commands.add_parser("bench", help="check and time a few queries")
    timing.add_argument("--device", help="as VC_DEVICE")
    timing.add_argument("--rows", type=int, default=20_000_000)
    arguments = parser.parse_args()
    try:
        if arguments.command == "devices":
            print(devices.for_spark() if arguments.spark else devices.describe())
        elif not bench.run(arguments.device, arguments.rows):
            sys.exit("vulkan-columnar: a result was wrong; please report it with the lines above")
    except Error as error:
        sys.exit(f"vulkan-columnar: {error}")


if __name__ == "__main__":
    main()
