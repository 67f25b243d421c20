"""Every timing, through the library and through the browser, on inputs from one fresh seed.

Usage: python -m benchmarks [SEED]
"""

from benchmarks import browser, peers, reading, scaling
from benchmarks.timing import seed_from_arguments

seed = seed_from_arguments()
for benchmark in (peers, reading, scaling, browser):
    benchmark.main(seed)
    print()
