"""Measures sparkprof beside its baselines. `make bench` runs this."""

import argparse
import tempfile
from pathlib import Path

from benchmark import upstream
from benchmark.inputs import Inputs
from benchmark.suites import SUITES, Bench
from benchmark.timing import Timer


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("suites", nargs="+", choices=SUITES)
    parser.add_argument("--directory", type=Path, required=True, help="where the inputs are kept")
    parser.add_argument("--corpus", type=Path, help="real logs; without it, the fixtures")
    parser.add_argument("--upstream", default="published", help="published, none, or a jar")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    directory = args.directory.resolve()
    directory.mkdir(parents=True, exist_ok=True)
    jar = None
    if "speed" in args.suites and args.upstream != "none":
        published = args.upstream == "published"
        jar = upstream.published_jar(directory) if published else Path(args.upstream).resolve()
    print(f"Inputs are made from {args.corpus or 'the bundled fixtures'}.")
    with tempfile.TemporaryDirectory(dir=directory) as scratch:
        timer = Timer(Path(scratch), args.rounds)
        inputs = Inputs(args.corpus, directory)
        bench = Bench(args.program.resolve(), inputs, timer, upstream.command(jar) if jar else None)
        for name in args.suites:
            SUITES[name](bench)


main()
