"""Writes one composed model. From benches/: python -m ethos_u detector 7 detector.tflite"""

import argparse
import random
import sys
import tempfile
from pathlib import Path

from . import computing, moving, networks, tosa
from .layers import Network

families = {**networks.FAMILIES, **computing.FAMILIES, **moving.FAMILIES, "block": tosa.block}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("family", choices=families, metavar="family")
parser.add_argument("seed")
parser.add_argument("output", type=Path, help="a .tflite or a .tosa file")
args = parser.parse_args()
families[args.family](net := Network(random.Random(f"{args.family} {args.seed}")))
with tempfile.TemporaryDirectory() as folder:
    source = Path(folder, "model.tflite") if args.output.suffix == ".tosa" else args.output
    source.write_bytes(net.model())
    if source != args.output and not tosa.convert(source, args.output):
        sys.exit("the TOSA tools cannot convert this model")
