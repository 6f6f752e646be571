"""How often calibration breaks its promise, on simulated courses.

python -m tests.benchmarks.answers.calibration_bound
"""

import argparse

from ragcore.calibration.bound import Target
from tests.ragcore.calibration.simulation import COURSES, simulate


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--labels", type=int, nargs="+", default=[200, 500, 2000])
    options = parser.parse_args()
    print(f"{'course':36}{'labels':>8}{'set':>8}{'broken':>8}{'answered':>10}")
    for course in COURSES:
        for labels in options.labels:
            met, broken, answered = simulate(course, labels, Target(), options.runs)
            print(f"{course:36}{labels:8}{met:8.1%}{broken:8.1%}{answered:10.1%}", flush=True)


if __name__ == "__main__":
    main()
