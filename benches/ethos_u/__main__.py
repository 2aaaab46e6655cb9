"""Writes one composed model. From benches/: python -m ethos_u detector 7 detector.tflite"""

import argparse
from pathlib import Path

from . import networks

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("family", choices=networks.FAMILIES)
parser.add_argument("seed")
parser.add_argument("output", type=Path)
args = parser.parse_args()
args.output.write_bytes(networks.model(args.family, args.seed))
