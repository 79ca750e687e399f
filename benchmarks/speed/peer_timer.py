"""Times universal-portfolios. It runs in the peer's own environment, and never imports the harness.

Reads one JSON request a line, {"algorithm", "params", "path"}, and answers with the seconds.
"""

import json
import sys
import time
import warnings

import numpy as np
import pandas as pd

warnings.simplefilter("ignore")

from universal import algos, tools  # noqa: E402  (it warns on import)


def seconds(algorithm, params, path):
    returns = np.load(path)
    prices = pd.DataFrame(np.vstack([np.ones(returns.shape[1]), returns]).cumprod(axis=0))
    started = time.perf_counter()
    if algorithm == "bcrp":
        tools.bcrp_weights(pd.DataFrame(returns))
    else:
        getattr(algos, algorithm)(**params).run(prices)
    return time.perf_counter() - started


if __name__ == "__main__":
    answers, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        print(seconds(**json.loads(line)), file=answers, flush=True)
