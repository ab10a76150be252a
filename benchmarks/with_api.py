"""A case through `mlcli.run`, on a DataFrame, as `peer.py` does it with scikit-learn.

python with_api.py FILE '{"task": "classify", "data": {"target": "y"}, ...}'
"""

import json
import sys

import pandas as pd

import mlcli

run = mlcli.run(json.loads(sys.argv[2]), pd.read_csv(sys.argv[1]), out="run")
print(run.result.leader.metrics[run.result.ranked_on][run.result.metric])
